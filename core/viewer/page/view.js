/** What is being looked at, and its form in the URL. */
import { encode } from "./api.js";

/**
 * @typedef {object} View
 * @property {string} world "" until the server has said which it starts with
 * @property {string} seed likewise
 * @property {string} mode
 * @property {string} layer as "height" or "height@erosion"
 * @property {number[]} [range] of a field, from black to white
 * @property {boolean} grey
 * @property {number[]} [at] x and z of the middle, and the metres in a pixel
 * @property {number[]} [spot] x and z of what is explained
 * @property {Map<string, string>} settings from a full path to a value, as for --set
 */

/** @param {string | null} text @param {number} count */
export function numbersIn(text, count) {
  const numbers = (text?.trim().split(/\s*,\s*|\s+/) ?? []).map((word) => Number(word || NaN));
  return numbers.length === count && numbers.every(Number.isFinite) ? numbers : undefined;
}

/** @returns {View} */
export function readView() {
  const given = new URLSearchParams(location.hash.slice(1));
  const at = numbersIn(given.get("at"), 3);
  const range = numbersIn(given.get("range"), 2);
  return {
    world: given.get("world") ?? "",
    seed: given.get("seed") ?? "",
    mode: given.get("mode") ?? "map",
    layer: given.get("layer") ?? "height",
    range: range && range[0] <= range[1] ? range : undefined,
    grey: given.has("grey"),
    at: at && at[2] > 0 ? at : undefined,
    spot: numbersIn(given.get("spot"), 2),
    settings: new Map(
      given.getAll("set").map((setting) => {
        const [path, ...value] = setting.split("=");
        return [path, value.join("=")];
      }),
    ),
  };
}

/** @param {View} view */
export function settingsOf(view) {
  return [...view.settings].map(([path, value]) => `${path}=${value}`);
}

/** @param {View} view @param {boolean} step whether Back should return to what was there before */
export function writeView(view, step = false) {
  const layer = { layer: view.layer, range: view.range?.join(), grey: view.grey ? 1 : undefined };
  const hash = encode({
    world: view.world,
    seed: view.seed,
    mode: view.mode,
    ...(view.mode === "layer" ? layer : {}),
    at: view.at?.join(),
    spot: view.spot?.join(),
    set: settingsOf(view),
  });
  if (location.hash !== `#${hash}`) {
    history[step ? "pushState" : "replaceState"](null, "", `#${hash}`);
  }
}
