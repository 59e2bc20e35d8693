/** Makes and finds elements. Text only ever becomes a text node, so no name in a mod is markup. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function findAs(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) {
    throw new Error(`the page has no ${kind.name} called ${id}`);
  }
  return element;
}

/** @param {string} id */
export const find = (id) => findAs(id, HTMLElement);
/** @param {string} id */
export const findInput = (id) => findAs(id, HTMLInputElement);
/** @param {string} id */
export const findSelect = (id) => findAs(id, HTMLSelectElement);

/** @param {string} text */
export const hint = (text) => make("span", { className: "hint" }, text);

/** @param {string} color */
export function swatch(color) {
  const element = make("span", { className: "swatch" });
  element.style.background = color;
  return element;
}

/**
 * Leaves a list that has the same options alone, since it may be open.
 * @param {HTMLSelectElement} select
 * @param {string[]} names
 * @param {string} chosen
 */
export function offer(select, names, chosen) {
  if ([...select.options].map((option) => option.value).join("\n") !== names.join("\n")) {
    select.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  select.value = chosen;
}

/** @param {number} number @param {number} digits */
export const rounded = (number, digits) => Number(number.toPrecision(digits));

/** @param {number} metres */
export function lengthText(metres) {
  return metres >= 1000 ? `${rounded(metres / 1000, 3)} km` : `${rounded(metres, 3)} m`;
}
