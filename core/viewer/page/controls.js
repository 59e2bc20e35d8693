/** A control for one parameter, chosen by its type. Values are text, as --set takes them. */
import { hint, make, rounded } from "./dom.js";

/** @typedef {import("./api.js").Param} Param */

const SLIDER_STEPS = 200;

/** A value as YAML on one line. @param {any} value @returns {string} */
function flow(value) {
  if (Array.isArray(value)) {
    return `[${value.map(flow).join(", ")}]`;
  }
  if (typeof value === "object") {
    return `{${Object.entries(value)
      .map(([key, item]) => `${scalar(key)}: ${flow(item)}`)
      .join(", ")}}`;
  }
  return typeof value === "string" ? scalar(value) : String(value);
}

/** Text as YAML. @param {string} text */
export function scalar(text) {
  const plain = /^[a-z_][\w./-]*$/i.test(text) && !/^(true|false|yes|no|on|off|null)$/i.test(text);
  return plain ? text : JSON.stringify(text);
}

/** @param {any} value */
export function settingText(value = "") {
  return typeof value === "string" ? value.trim() : flow(value);
}

/** @param {Param} param */
function limitsOf({ range = "-inf, inf" }) {
  const [low, high] = range
    .replace(/[[\]()]/g, "")
    .replace(/inf/g, "Infinity")
    .split(",")
    .map(Number);
  return { low, high };
}

/**
 * Maps a slider's 0 to 1 onto the values worth trying: the whole range if it is modest or can be
 * crossed by factors, and otherwise a stretch around the value.
 * @param {Param} param
 */
function scaleOf(param) {
  let { low, high } = limitsOf(param);
  const value = Number(param.value ?? 0);
  if (low >= 1 && high > 100 * low && high < Infinity) {
    high = Math.min(high, Math.max(1000 * low, 4 * value));
    const span = Math.log(high / low);
    return {
      at: (/** @type {number} */ share) => low * Math.exp(share * span),
      of: (/** @type {number} */ number) => Math.log(number / low) / span,
    };
  }
  const reach = 3 * Math.abs(value) || 10;
  if (high - low > 10 * reach) {
    low = Math.max(low, value - reach);
    high = Math.min(high, value + reach);
  }
  return {
    at: (/** @type {number} */ share) => low + share * (high - low),
    of: (/** @type {number} */ number) => (number - low) / (high - low),
  };
}

/**
 * @typedef {object} Editor
 * @property {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} field
 * @property {HTMLInputElement} [slider]
 * @property {(text: string) => void} show
 */

/** @param {Param} param @param {(text: string) => void} change @returns {Editor} */
function numberEditor(param, change) {
  const whole = param.type === "integer";
  const scale = scaleOf(param);
  const field = make("input", { type: "number", step: whole ? "1" : "any" });
  field.onchange = () => change(field.value);
  const slider = make("input", {
    type: "range",
    min: "0",
    max: "1",
    step: String(1 / SLIDER_STEPS),
    ariaLabel: param.name,
  });
  const show = (/** @type {string} */ text) => {
    field.value = slider.ariaValueText = text;
    if (document.activeElement !== slider) {
      slider.valueAsNumber = Math.max(0, Math.min(scale.of(Number(text)) || 0, 1));
    }
  };
  slider.oninput = () => {
    /* Just inside the ends, which a range may leave out. */
    const open = [param.range?.startsWith("("), param.range?.endsWith(")")].map((is) =>
      is ? 1 / SLIDER_STEPS : 0,
    );
    const number = rounded(
      scale.at(Math.max(open[0], Math.min(slider.valueAsNumber, 1 - open[1]))),
      3,
    );
    const { low, high } = limitsOf(param);
    show(String(Math.max(low, Math.min(whole ? Math.round(number) : number, high))));
    change(field.value);
  };
  return { field, slider, show };
}

/** @param {Param} param @param {(text: string) => void} change @returns {Editor} */
function editorOf(param, change) {
  if (param.type === "number" || param.type === "integer") {
    return numberEditor(param, change);
  }
  if (param.type === "boolean") {
    const field = make("input", { type: "checkbox" });
    field.onchange = () => change(String(field.checked));
    return { field, show: (text) => (field.checked = text === "true") };
  }
  const text = settingText(param.value);
  const field = param.choices
    ? make("select", {}, ...param.choices.split(" ").map((name) => new Option(name)))
    : param.type === "color" && text.length === "#rrggbb".length
      ? make("input", { type: "color" })
      : text.length > 16
        ? make("textarea", { rows: Math.min(6, Math.ceil(text.length / 34)), spellcheck: false })
        : make("input", { spellcheck: false });
  /* The page may not name a file, and cannot show a function that was written in a script. */
  field.disabled = param.type === "file" || text.includes("<Lua function>");
  field.onchange = () => change(field.value.trim());
  return { field, show: (shown) => (field.value = shown) };
}

let controlCount = 0;

/**
 * @param {Param} param
 * @param {(text: string) => void} change gets "" to go back to what the files say
 */
export function makeControl(param, change) {
  const { field, slider, show } = editorOf(param, change);
  const help = make("p", { className: "hint", id: `help-${++controlCount}` }, param.help ?? "");
  field.id = `param-${controlCount}`;
  field.setAttribute("aria-describedby", help.id);
  const reset = make("button", { ariaLabel: `Reset ${param.name}` }, "Reset");
  reset.onclick = () => {
    (slider ?? field).blur();
    change("");
  };
  const element = make(
    "div",
    { className: "param" },
    make("label", { htmlFor: field.id }, param.name, hint(param.unit ?? "")),
    reset,
    field,
    slider ?? "",
    help,
  );
  /** @type {string | null} */
  let shown = null;
  let touched = false;
  element.oninput = () => (touched = true);
  return {
    element,
    /**
     * Leaves alone what is being typed, unless the value is another.
     * @param {string} text
     * @param {boolean} changed
     */
    update(text, changed) {
      element.classList.toggle("changed", changed);
      if (text !== shown || (touched && document.activeElement !== field)) {
        touched = false;
        show((shown = text));
      }
    },
  };
}
