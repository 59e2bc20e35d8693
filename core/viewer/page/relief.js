/** The 3D view: the glb export of the area in sight, to turn and walk over. */
import { ask, Failure, gridOf, request } from "./api.js";
import { find, findAs, findInput, lengthText } from "./dom.js";
import { loadModel, releaseModel } from "./glb.js";
import { versionsOf } from "./layers.js";
import { LENS, Renderer } from "./renderer.js";
import { Latest } from "./status.js";

/** @typedef {import("./api.js").Scene} Scene @typedef {import("./api.js").Area} Area */

const CELLS = 448;
const MOST_POINTS = 60000;
/* In km², times the square of the number of scattered layers, since further ones are undergrowth
 * and far denser. Beyond the first, the ground is shown before its trees are ready; beyond the
 * second they would be specks, and are left out. */
const QUICK_AREA = 12;
const LARGEST_AREA = 300;
const KEY_STEP = 40;

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

export class Relief {
  #canvas = findAs("relief-canvas", HTMLCanvasElement);
  #work = new Latest();
  /** @type {Renderer | null} */
  #renderer = null;
  /** @type {import("./glb.js").Model | null} */
  #model = null;
  /** @type {Area} */
  #area = { x: 0, z: 0, width: 0, depth: 0 };
  /** @type {import("./renderer.js").Camera} */
  #camera = { target: [0, 0, 0], distance: 1, turn: 0, tilt: 0, lift: 1 };
  /** @type {Map<number, PointerEvent>} */
  #pointers = new Map();
  #frame = 0;

  constructor() {
    const canvas = this.#canvas;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    };
    canvas.onlostpointercapture = (event) => this.#pointers.delete(event.pointerId);
    canvas.onpointermove = (event) => this.#onMove(event);
    canvas.oncontextmenu = () => false;
    canvas.onkeydown = (event) => this.#onKey(event);
    canvas.addEventListener(
      "wheel",
      (event) => this.#zoom(Math.exp(clamp(event.deltaY, -120, 120) / 600)),
      { passive: true },
    );
    findInput("lift").oninput = () => this.#redraw();
    new ResizeObserver(() => this.#redraw()).observe(canvas);
  }

  focus() {
    this.#canvas.focus();
  }

  hide() {
    this.#work.cancel();
  }

  /** @param {Scene} scene @param {string[]} settings @param {Area} area */
  show(scene, settings, area) {
    const gl = this.#canvas.getContext("webgl2");
    const note = find("relief-note");
    if (!gl) {
      note.textContent = "This browser has no WebGL 2. Download the area as glb instead.";
      return;
    }
    this.#renderer ??= new Renderer(gl);
    const moved = JSON.stringify(area) !== JSON.stringify(this.#area);
    const layers = versionsOf(scene).filter((layer) => layer.scattered).length;
    const load = ((area.width * area.depth) / 1e6) * layers ** 2;
    const passes =
      load <= QUICK_AREA ? [MOST_POINTS] : load <= LARGEST_AREA ? [0, MOST_POINTS] : [0];
    if (moved) {
      this.#replace(gl, null);
    }
    this.#work.run(
      async (signal) => {
        for (const points of passes) {
          note.textContent =
            points > 0 && passes.length > 1 ? "Planting trees…" : "Building the ground…";
          const bytes = await fetchModel(scene, settings, area, points, signal);
          const first = !this.#model;
          const model = this.#replace(gl, loadModel(gl, bytes));
          if (first && model) {
            this.#aim(area, model.heights);
          }
        }
        const advice =
          load > LARGEST_AREA ? "Zoom the map in for trees." : "Drag to turn, with Shift to move.";
        note.textContent = `${lengthText(area.width)} × ${lengthText(area.depth)}. ${advice}`;
      },
      (failure) => (note.textContent = failure.message),
    );
  }

  /** @param {WebGL2RenderingContext} gl @param {import("./glb.js").Model | null} model */
  #replace(gl, model) {
    if (this.#model) {
      releaseModel(gl, this.#model);
    }
    this.#model = model;
    this.#redraw();
    return model;
  }

  get #span() {
    return Math.max(this.#area.width, this.#area.depth);
  }

  /** @param {Area} area @param {number[]} heights */
  #aim(area, [low, high]) {
    this.#area = area;
    const floor = clamp(0, low, high);
    const target = [area.width / 2, floor + (high - floor) / 5, area.depth * 0.55];
    const wide = Math.max(1, this.#canvas.clientWidth / this.#canvas.clientHeight);
    const distance =
      1.3 * Math.max(area.width / wide, 0.9 * area.depth) + 0.4 * area.depth + (high - floor) / 3;
    this.#camera = { target, distance, turn: 0, tilt: 0.7, lift: 1 };
  }

  /** @param {number} factor */
  #zoom(factor) {
    this.#camera.distance = clamp(this.#camera.distance * factor, this.#span / 40, this.#span * 5);
    this.#redraw();
  }

  /** @param {number} right pixels @param {number} down @param {boolean} moving or else turning */
  #drag(right, down, moving) {
    const camera = this.#camera;
    if (moving) {
      const metres =
        (2 * camera.distance) /
        LENS /
        Math.min(this.#canvas.clientWidth, this.#canvas.clientHeight);
      const [sine, cosine] = [Math.sin(camera.turn), Math.cos(camera.turn)];
      const ahead = down / Math.max(Math.sin(camera.tilt), 0.3);
      camera.target[0] = clamp(
        camera.target[0] - metres * (right * cosine - ahead * sine),
        0,
        this.#area.width,
      );
      camera.target[2] = clamp(
        camera.target[2] - metres * (right * sine + ahead * cosine),
        0,
        this.#area.depth,
      );
    } else {
      camera.turn += right / 200;
      camera.tilt = clamp(camera.tilt + down / 200, 0.05, Math.PI / 2);
    }
    this.#redraw();
  }

  /** @param {PointerEvent} event */
  #onMove(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before) {
      return;
    }
    const other = [...this.#pointers.values()].find((pointer) => pointer !== before);
    const share = 1 / this.#pointers.size;
    this.#pointers.set(event.pointerId, event);
    this.#drag(
      share * (event.x - before.x),
      share * (event.y - before.y),
      event.shiftKey || event.buttons > 1 || Boolean(other),
    );
    if (other) {
      const apart = (/** @type {PointerEvent} */ one) =>
        Math.hypot(one.x - other.x, one.y - other.y) + 1;
      this.#zoom(apart(before) / apart(event));
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const right = Number(event.key === "ArrowLeft") - Number(event.key === "ArrowRight");
    const down = Number(event.key === "ArrowUp") - Number(event.key === "ArrowDown");
    this.#drag(KEY_STEP * right, KEY_STEP * down, event.shiftKey);
    this.#zoom("+=".includes(event.key) ? 0.8 : event.key === "-" ? 1.25 : 1);
  }

  #redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => {
      const canvas = this.#canvas;
      canvas.width = canvas.clientWidth * devicePixelRatio;
      canvas.height = canvas.clientHeight * devicePixelRatio;
      if (this.#model) {
        this.#renderer?.draw(
          this.#model,
          { ...this.#camera, lift: findInput("lift").valueAsNumber },
          this.#span,
        );
      }
    });
  }
}

/**
 * The export's parameters are settings, and so need a scene of their own. While the files have a
 * mistake there can be none, and the last good scene serves as it is.
 * @param {Scene} scene @param {string[]} settings @param {Area} area @param {number} points
 * @param {AbortSignal} signal
 */
async function fetchModel(scene, settings, area, points, signal) {
  const set = [
    ...settings,
    `worlds.${scene.world}.exports.glb={max_points: ${points}, instancing: true}`,
  ];
  const own = await ask("scene", { world: scene.world, seed: scene.seed, set }, signal).catch(
    (error) => {
      if (error instanceof Failure) {
        return { scene };
      }
      throw error;
    },
  );
  const query = { scene: own.scene.id, format: "glb", file: "world.glb", ...gridOf(area, CELLS) };
  return (await request("export", query, signal)).arrayBuffer();
}
