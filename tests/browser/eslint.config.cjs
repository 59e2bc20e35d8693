/* For the viewer's page and its tests. .ci/run says how to run it. */
module.exports = [
  require("@eslint/js").configs.recommended,
  {
    rules: {
      curly: "error",
      eqeqeq: "error",
      "prefer-const": "error",
      "no-shadow": "error",
      /* tsc knows the browser's and Node's globals, and finds undefined names. */
      "no-undef": "off",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "A mod's text must stay text.",
        })),
      ],
    },
  },
];
