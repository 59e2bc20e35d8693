/** The legend: each label's share of the area in sight. */
import { ask, gridOf } from "./api.js";
import { find, make, swatch } from "./dom.js";
import { Latest } from "./status.js";

/** @typedef {{name: string, pixels: number, color: string}} Label */

const SURVEY_PIXELS = 192;
const MOST_ROWS = 500;
/* A biome is visited with the largest of these pixels, in metres, at which it covers enough of the
 * square around the pin to be seen. */
const VISIT_PIXELS = [8, 2, 0.5];
const VISIT_SIDE = 128;
const VISIT_SHARE = 0.08;

/** @param {number} share */
function percent(share) {
  return share === 0 ? "–" : share < 0.0005 ? "< 0.1%" : `${(100 * share).toFixed(1)}%`;
}

/**
 * @param {import("./api.js").Scene} scene
 * @param {string} layer
 * @param {import("./api.js").Area} area
 * @param {AbortSignal} signal
 * @param {string} [under] the layer of colours in which labels are seen, if not in their own
 * @returns {Promise<{labels: Label[], range: number[]}>} labels, or a field's range
 */
export function survey(scene, layer, area, signal, under) {
  return ask("survey", { scene: scene.id, layer, under, ...gridOf(area, SURVEY_PIXELS) }, signal);
}

/**
 * @param {import("./api.js").Scene} scene
 * @param {string} biome
 * @param {{x: number, z: number}} spot
 * @param {AbortSignal} signal
 */
export async function visitingPixel(scene, biome, { x, z }, signal) {
  for (const pixel of VISIT_PIXELS.slice(0, -1)) {
    const side = pixel * VISIT_SIDE;
    const area = { x: x - side / 2, z: z - side / 2, width: side, depth: side };
    const { labels } = await survey(scene, "biome", area, signal);
    const pixels = labels.find(({ name }) => name === biome)?.pixels ?? 0;
    if (pixels >= VISIT_SHARE * SURVEY_PIXELS ** 2) {
      return pixel;
    }
  }
  return VISIT_PIXELS.at(-1);
}

export class Legend {
  #work = new Latest();
  #asked = "";
  #place = "";
  #visit;

  /** @param {(biome: string) => void} visit */
  constructor(visit) {
    this.#visit = visit;
  }

  /**
   * Shares are counted after the map is drawn. Until then, another world's must not stand in.
   * @param {import("./api.js").Scene} scene
   */
  enter({ world, seed }) {
    const place = JSON.stringify([world, seed]);
    if (place !== this.#place) {
      this.#place = place;
      this.#asked = "";
      this.#work.cancel();
      this.#list([], false);
    }
  }

  /**
   * @param {import("./api.js").Scene} scene
   * @param {string | undefined} layer of labels
   * @param {string | undefined} under as for `survey`
   * @param {import("./api.js").Area | null} area
   */
  show(scene, layer, under, area) {
    const question = JSON.stringify([scene.id, layer, under, area]);
    if (question === this.#asked) {
      return;
    }
    this.#asked = question;
    this.#work.run(
      async (signal) => {
        const labels =
          layer && area ? (await survey(scene, layer, area, signal, under)).labels : [];
        const biomes = layer?.split("@")[0] === "biome";
        find("legend-title").textContent = !layer
          ? "This world has no biomes"
          : biomes
            ? "Biomes in sight. Choose one to go to it"
            : `Shares of ${layer} in sight`;
        this.#list(
          labels.toSorted((a, b) => b.pixels - a.pixels),
          biomes,
        );
      },
      () => {
        /* The tiles run the same stages, and report their mistakes. */
      },
    );
  }

  /** @param {Label[]} labels @param {boolean} biomes */
  #list(labels, biomes) {
    const total = labels.reduce((sum, label) => sum + label.pixels, 0);
    const list = find("shares");
    const focused = list.querySelector(":focus .name")?.textContent;
    const rows = labels.slice(0, MOST_ROWS).map((label) => {
      const bar = make("span", { className: "bar" });
      bar.style.setProperty("--filled", `${(100 * label.pixels) / labels[0].pixels}%`);
      const row = biomes
        ? make("button", {
            title: `Go to the nearest ${label.name}`,
            onclick: () => this.#visit(label.name),
          })
        : make("div");
      row.classList.toggle("absent", label.pixels === 0);
      row.append(
        swatch(label.color),
        make("span", { className: "name" }, label.name),
        bar,
        make("span", { className: "share" }, percent(label.pixels / total)),
      );
      return row;
    });
    list.replaceChildren(...rows.map((row) => make("li", {}, row)));
    rows[labels.findIndex((label) => label.name === focused)]?.focus({ preventScroll: true });
  }
}
