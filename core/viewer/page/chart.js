/** Shows how a world picks its biomes: its colormap, its tables, or each biome's ideals. */
import { ask, fetchPicture } from "./api.js";
import { find, hint, make } from "./dom.js";
import { hasLayer } from "./layers.js";
import { Latest } from "./status.js";

/**
 * @typedef {import("./api.js").Scene} Scene
 * @typedef {Record<string, any>} Definitions
 * @typedef {(name: string) => HTMLElement} BiomeButton
 */

const COLORMAP_PIXELS = 320;

const work = new Latest();

/** @param {string} title @param {string} note @param {HTMLElement} content */
function figure(title, note, content) {
  return make("figure", {}, make("figcaption", {}, title, hint(note)), content);
}

/** @param {string} scope @param {string} name @param {string} note */
function heading(scope, name, note = "") {
  return make("th", { scope }, name, hint(note));
}

/** @param {string} name @param {string} color @param {(biome: string) => void} visit */
function biomeButton(name, color, visit) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  const button = make(
    "button",
    { title: `Go to the nearest ${name}`, onclick: () => visit(name) },
    name,
  );
  button.style.background = color;
  button.style.color = 0.299 * red + 0.587 * green + 0.114 * blue > 125 ? "#000" : "#fff";
  return button;
}

/**
 * An axis's bands, rising, each with its span in words.
 * @param {{bands: Record<string, number | string>}} [axis]
 */
function bandsOf(axis) {
  const limits = Object.entries(axis?.bands ?? { "": "rest" })
    .map(([name, limit]) => ({ name, limit: typeof limit === "number" ? limit : Infinity }))
    .sort((a, b) => a.limit - b.limit);
  return limits.map(({ name, limit }, index) => {
    const from = limits[index - 1]?.limit;
    const span =
      from === undefined
        ? `below ${limit}`
        : limit < Infinity
          ? `${from} to ${limit}`
          : `from ${from}`;
    return { name, span: limits.length > 1 ? span : "" };
  });
}

/** @param {string} stage @param {any} table @param {BiomeButton} button */
function tableFigure(stage, table, button) {
  const columns = bandsOf(table.columns);
  const rows = bandsOf(table.rows).map((row) => {
    const cell = table.cells[row.name];
    const cells =
      typeof cell === "string"
        ? [make("td", { colSpan: columns.length }, button(cell))]
        : columns.map((column) => make("td", {}, button(cell[column.name])));
    return make("tr", {}, heading("row", row.name, row.span), ...cells);
  });
  const head = make(
    "tr",
    {},
    make("td"),
    ...columns.map((column) => heading("col", column.name, column.span)),
  );
  const axes = `${table.rows.layer} down${table.columns ? `, ${table.columns.layer} across` : ""}`;
  return figure(`The table of “${stage}”`, axes, make("table", {}, head, ...rows));
}

/**
 * One biome's gradient along an axis from 0 to 1, and its point.
 * @param {any} gradient
 * @param {number} [point]
 */
function strip(gradient, point) {
  const element = make("div", { className: "strip" });
  /** @type {{at: number, value: number | string}[]} */
  const keys = gradient?.keys ?? [];
  const stops = keys.map(({ at, value }, index) => {
    const color = typeof value === "number" ? `hsl(0 0% ${100 * value}%)` : value;
    const until = gradient.mode === "stepped" ? (keys[index + 1]?.at ?? at) : at;
    return `${color} ${100 * at}% ${100 * until}%`;
  });
  element.style.backgroundImage = `linear-gradient(90deg, ${stops.join()})`;
  if (point !== undefined) {
    const dot = element.appendChild(make("span", { title: String(point) }));
    dot.style.left = `${100 * point}%`;
  }
  return element;
}

/**
 * @param {string} stage @param {string[]} axes @param {Definitions} biomes those of this world
 * @param {Definitions} gradients @param {BiomeButton} button
 */
function idealsFigure(stage, axes, biomes, gradients, button) {
  const rows = Object.entries(biomes)
    .filter(([, biome]) => biome.point || biome.gradients)
    .map(([name, biome]) =>
      make(
        "tr",
        {},
        make("td", {}, button(name)),
        ...axes.map((axis) => {
          const gradient = biome.gradients?.[axis];
          return make(
            "td",
            {},
            strip(
              typeof gradient === "string" ? gradients[gradient] : gradient,
              biome.point?.[axis],
            ),
          );
        }),
      ),
    );
  const head = make("tr", {}, make("td"), ...axes.map((axis) => heading("col", axis, "0 to 1")));
  return figure(
    `The ideals of “${stage}”`,
    "white is best; the dot is the biome's point",
    make("table", { className: "strips" }, head, ...rows),
  );
}

/** @param {Scene} scene @param {AbortSignal} signal */
async function colormapFigure(scene, signal) {
  const grid = { ...scene.area, columns: COLORMAP_PIXELS, rows: COLORMAP_PIXELS };
  const canvas = make("canvas", {
    width: grid.columns,
    height: grid.rows,
    role: "img",
    ariaLabel: "The colormap",
  });
  canvas
    .getContext("2d")
    ?.putImageData(await fetchPicture({ scene: scene.id, layer: "colormap" }, grid, signal), 0, 0);
  return figure("The colormap", "elevation across, moisture down", canvas);
}

/** @param {Scene} scene @param {(biome: string) => void} visit */
export function showChart(scene, visit) {
  work.run(async (signal) => {
    /** @type {Definitions[]} */
    const [biomes, tables, gradients] = await Promise.all(
      ["biomes", "tables", "gradients"].map(
        async (kind) => (await ask("definitions", { scene: scene.id, kind }, signal)).definitions,
      ),
    );
    /** @type {BiomeButton} */
    const button = (name) =>
      biomeButton(
        name.replace(/.*\//, ""),
        biomes[name.replace(/.*\//, "")]?.color ?? "#808080",
        visit,
      );
    const figures = scene.stages.flatMap((stage) =>
      stage.params.flatMap(({ name, kind, value }) => {
        const table =
          kind === "tables" &&
          (typeof value === "string" ? tables[value.replace(/.*\//, "")] : value);
        return table
          ? [tableFigure(stage.name, table, button)]
          : name === "axes"
            ? [idealsFigure(stage.name, value, biomes, gradients, button)]
            : [];
      }),
    );
    if (hasLayer(scene, "colormap", "colours")) {
      figures.unshift(await colormapFigure(scene, signal));
    }
    find("chart").replaceChildren(
      ...figures,
      make(
        "p",
        { className: "hint" },
        figures.length > 0
          ? "Biomes with a “where” or “suits” then claim ground over these."
          : "This world picks its biomes by no table or colormap.",
      ),
    );
  });
}
