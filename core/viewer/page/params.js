/** The panel of parameters, and the patch that makes its changes last. */
import { makeControl, scalar, settingText } from "./controls.js";
import { find, findInput, hint, make } from "./dom.js";
import { copy } from "./status.js";

/**
 * @typedef {import("./api.js").Scene} Scene
 * @typedef {import("./api.js").Param & {path: string}} Param
 * @typedef {{name: string, use: string, help?: string, params: Param[]}} Group
 */

/** One of the world's own. @param {string} name @param {any} declared @param {string} world */
function worldParam(name, declared, world) {
  const {
    default: value,
    help,
    unit,
    choices,
    range,
  } = declared.constructor === Object ? declared : { default: declared };
  const large = Number.isInteger(value) && Math.abs(value) >= 10;
  const type = typeof value === "number" ? (large ? "integer" : "number") : typeof value;
  const path = `worlds.${world}.params.${name}.default`;
  return { name, path, type, value, help, unit, choices: choices?.join(" "), range: range?.join() };
}

/** @param {Scene} scene @returns {Group[]} */
function groupsOf(scene) {
  /** @type {Param[]} */
  const own = Object.entries(scene.params ?? {}).map(([name, declared]) =>
    worldParam(name, declared, scene.world),
  );
  if (scene.grid) {
    const square = scene.grid.length === 1;
    own.push({
      name: "grid",
      path: `worlds.${scene.world}.sites.grid`,
      type: square ? "integer" : "yaml",
      value: square ? scene.grid[0] : scene.grid,
      range: "[16, 2048]",
      help: "The cells along each side on which it is simulated",
    });
  }
  const stages = scene.stages.map((stage) => {
    const path = stage.added
      ? `defaults.${stage.name}`
      : `worlds.${scene.world}.stages.${stage.name}`;
    return {
      ...stage,
      params: stage.params.map((param) => ({ ...param, path: `${path}.with.${param.name}` })),
    };
  });
  return [{ name: "The world", use: "", params: own }, ...stages].filter(
    (group) => group.params.length > 0,
  );
}

/** A setting's value as YAML. @param {string} text */
function yamlValue(text) {
  const literal = /^([[{"']|(true|false|null|-?[\d.]+(e[-+]?\d+)?)$)/.test(text);
  return literal ? text.replace(/\s*\n\s*/g, " ") : scalar(text);
}

/** Settings as a mod's file. @param {Map<string, string>} settings @param {string} world */
function yamlPatch(settings, world) {
  const lines = ["patch:"];
  /** @type {string[]} */
  let before = [];
  for (const path of [...settings.keys()].sort()) {
    const own = `worlds.${world}.`;
    const steps = path.startsWith(own)
      ? ["worlds", world, ...path.slice(own.length).split(".")]
      : path.split(".");
    const shared = steps.findIndex((step, index) => step !== before[index]);
    lines.push(
      ...steps.map((step, depth) => `${"  ".repeat(depth + 1)}${scalar(step)}:`).slice(shared),
    );
    lines.push(`${lines.pop()} ${yamlValue(settings.get(path) ?? "")}`);
    before = steps;
  }
  return `${lines.join("\n")}\n`;
}

export class Params {
  /** @type {Map<string, ReturnType<typeof makeControl>>} */
  #controls = new Map();
  #shape = "";
  #change;

  /** @param {(path: string, text: string) => void} change @param {() => void} reset */
  constructor(change, reset) {
    this.#change = change;
    find("reset-all").onclick = reset;
    find("copy-patch").onclick = () => copy(find("patch").textContent ?? "");
    findInput("filter").oninput = () => this.#filter();
  }

  /** @param {Scene} scene @param {Map<string, string>} settings */
  show(scene, settings) {
    const groups = groupsOf(scene);
    /* Controls are kept while only values change, so that a drag or the focus is not lost. */
    const shape = JSON.stringify(
      groups.map((group) => [group.use, group.params.map(({ path }) => path)]),
    );
    if (shape !== this.#shape) {
      this.#shape = shape;
      this.#build(groups);
    }
    for (const { path, value } of groups.flatMap((group) => group.params)) {
      this.#controls
        .get(path)
        ?.update(settings.get(path) ?? settingText(value), settings.has(path));
    }
    find("changes").hidden = find("change-count").hidden = settings.size === 0;
    find("change-count").textContent = String(settings.size);
    find("patch").textContent = yamlPatch(settings, scene.world);
  }

  /** @param {Group[]} groups */
  #build(groups) {
    const list = find("stages");
    const open = [...list.querySelectorAll("details")]
      .filter((details) => details.open)
      .map(({ dataset }) => dataset.name);
    this.#controls.clear();
    list.replaceChildren(
      ...groups.map(({ name, use, help, params }) => {
        const details = make(
          "details",
          { open: !use || open.includes(name) },
          make("summary", {}, name, hint(use === name ? "" : use)),
          help ? make("p", { className: "hint" }, help) : "",
        );
        details.dataset.name = name;
        for (const param of params) {
          const control = makeControl(param, (text) => this.#change(param.path, text));
          control.element.dataset.words = `${name} ${use} ${name}.${param.name}`.toLowerCase();
          this.#controls.set(param.path, control);
          details.append(control.element);
        }
        return details;
      }),
    );
    if (findInput("filter").value) {
      this.#filter();
    }
  }

  #filter() {
    const words = findInput("filter").value.toLowerCase().split(" ").filter(Boolean);
    for (const { element } of this.#controls.values()) {
      element.hidden = !words.every((word) => element.dataset.words?.includes(word));
    }
    find("stages")
      .querySelectorAll("details")
      .forEach((details, index) => {
        details.hidden = !details.querySelector(".param:not([hidden])");
        details.open = words.length > 0 || index === 0;
      });
  }
}
