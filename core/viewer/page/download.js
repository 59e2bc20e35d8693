/** The panel that exports the area in sight. */
import { gridOf, request } from "./api.js";
import { find, findInput, findSelect, lengthText, make, offer } from "./dom.js";
import { copy, Latest } from "./status.js";

/**
 * @typedef {object} Subject
 * @property {import("./api.js").Scene} scene
 * @property {string[]} settings
 * @property {import("./api.js").Area | null} area
 * @property {string} [layer] the one that is being looked at, if it was picked by name
 */

/* As for the command. A format that allows only some sizes takes the nearest. */
const USUAL_PIXELS = 2048;

/** @param {string} word */
function quoted(word) {
  return /^[\w.,@=/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export class Download {
  /** @type {Subject | null} */
  #subject = null;
  #work = new Latest();
  #saving = false;
  #format = findSelect("format");
  #pixels = findInput("pixels");
  #withLayer = findInput("with-layer");

  constructor() {
    find("download").oninput = () => this.#subject && this.show(this.#subject);
    find("copy-command").onclick = () => copy(find("command").textContent ?? "");
    find("save").onclick = () => (this.#saving ? this.#work.cancel() : this.#save());
  }

  get #layer() {
    return this.#withLayer.checked ? this.#subject?.layer : undefined;
  }

  /** @param {Subject} subject */
  show(subject) {
    this.#subject = subject;
    const { scene, settings, area, layer } = subject;
    offer(
      this.#format,
      scene.exports.map(({ name }) => name),
      this.#format.value || "png",
    );
    find("format-help").textContent = scene.exports[this.#format.selectedIndex]?.help ?? "";
    find("with-layer-row").hidden = !layer;
    find("with-layer-name").textContent = `With the layer ${layer}`;
    find("download-area").textContent = area
      ? `${lengthText(area.width)} × ${lengthText(area.depth)}, from ${area.x}, ${area.z}`
      : "None of the world";
    const { command } = scene;
    const own = scene.world === command.world;
    find("command-note").hidden = own || command.settings.length === 0;
    const words = [
      "ecotone",
      "generate",
      scene.world,
      "--seed",
      scene.seed,
      ...command.folders,
      ...(area ? ["--area", [area.x, area.z, area.width, area.depth].join()] : []),
      ...(this.#pixels.value ? ["--pixels", this.#pixels.value] : []),
      "--export",
      this.#format.value,
      ...(this.#layer ? ["--layers", this.#layer] : []),
      ...(own ? command.settings : []),
      ...settings.flatMap((setting) => ["--set", setting]),
    ];
    find("command").textContent = words.map(quoted).join(" ");
  }

  async #save() {
    const { scene, area } = this.#subject ?? {};
    if (!scene || !area || !this.#pixels.reportValidity()) {
      return;
    }
    const format = this.#format.value;
    const grid = gridOf(area, this.#pixels.valueAsNumber || USUAL_PIXELS);
    const query = {
      scene: scene.id,
      format,
      layer: this.#layer,
      loose: this.#pixels.value ? undefined : 1,
      ...grid,
    };
    this.#mark(true);
    await this.#work.run(async (signal) => {
      const href = URL.createObjectURL(await (await request("export", query, signal)).blob());
      make("a", { href, download: `${scene.world}-${scene.seed}-${format}.zip` }).click();
      URL.revokeObjectURL(href);
    });
    this.#mark(false);
  }

  /** @param {boolean} saving */
  #mark(saving) {
    this.#saving = saving;
    find("save").textContent = saving ? "Exporting… Cancel" : "Download";
  }
}
