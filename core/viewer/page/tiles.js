/**
 * The map's tiles. Each is a canvas that keeps its picture until a better one arrives, so an edit
 * redraws in place. Only tiles in sight are asked for, in blocks, nearest the middle first. A block
 * is cancelled once all its tiles have left. The browser queues them for its few connections.
 */
import { fetchPicture } from "./api.js";
import { blocksOf } from "./blocks.js";
import { make } from "./dom.js";
import { attempt } from "./status.js";

/**
 * @typedef {import("./api.js").Area} Area
 *
 * @typedef {object} Source what to draw
 * @property {string} key equal keys give equal pictures
 * @property {import("./api.js").Query} query
 * @property {Area} [bounds]
 *
 * @typedef {object} Tile
 * @property {HTMLCanvasElement} canvas
 * @property {L.Coords} coords
 * @property {Area} area
 * @property {(() => void) | null} reveal tells Leaflet that it has its first picture
 * @property {string} key of what it shows, or has failed to
 * @property {string} suspect the key with which a block that it was in failed
 * @property {boolean} loading
 */

const SIDE = 128;
/* Of a block, in the pixels that are sent. */
const LONGEST_SIDE = 2048;
const MOST_PIXELS = 3 * 2 ** 17;

export class Tiles extends L.GridLayer {
  /** @type {Map<HTMLElement, Tile>} */
  #tiles = new Map();
  /** @type {Map<AbortController, Tile[]>} the blocks on their way */
  #requests = new Map();
  /** @type {Source | null} */
  #source = null;
  #map;
  #listener;

  /**
   * @param {L.Map} map
   * @param {{drawn: () => void, failed: (failure: import("./api.js").Failure) => void}} listener
   */
  constructor(map, listener) {
    super({
      tileSize: SIDE,
      minZoom: -Infinity,
      updateWhenIdle: false,
      updateWhenZooming: false,
      updateInterval: 50,
    });
    this.#map = map;
    this.#listener = listener;
    this.on("tileunload", ({ tile }) => {
      this.#tiles.delete(tile);
      this.#plan();
    });
    map.on("move moveend", () => this.#plan());
  }

  /** @param {Source | null} source with null, tiles stay as they are */
  show(source) {
    const before = this.#source;
    if (source?.key !== before?.key || source?.query.scene !== before?.query.scene) {
      this.#requests.forEach((_, request) => request.abort());
    }
    this.#source = source;
    this.#load();
  }

  /** @override @param {L.Coords} coords @param {L.DoneCallback} done */
  createTile(coords, done) {
    const side = Math.min(2, Math.ceil(devicePixelRatio - 0.25)) * SIDE || SIDE;
    const canvas = make("canvas", { width: side, height: side });
    const corner = this.#map.unproject([coords.x * SIDE, coords.y * SIDE], coords.z);
    const width = this.#map.unproject([SIDE, 0], coords.z).lng;
    const area = { x: corner.lng, z: corner.lat, width, depth: width };
    this.#tiles.set(canvas, {
      canvas,
      coords,
      area,
      reveal: () => done(undefined, canvas),
      key: "",
      suspect: "",
      loading: false,
    });
    this.#plan();
    return canvas;
  }

  #planned = false;

  /* Leaflet adds tiles in runs, which should all be there before the nearest is picked. */
  #plan() {
    if (!this.#planned) {
      this.#planned = true;
      attempt(async () => {
        await null;
        this.#planned = false;
        this.#load();
      });
    }
  }

  #load() {
    const sight = this.#map.getPixelBounds();
    const zoom = this.#map.getZoom();
    const seen = (/** @type {Tile} */ { canvas, coords }) => {
      const corner = coords.multiplyBy(SIDE);
      const shown = this.#tiles.has(canvas) && coords.z === zoom;
      return shown && sight.overlaps(L.bounds(corner, corner.add([SIDE, SIDE])));
    };
    this.#requests.forEach((block, request) => block.some(seen) || request.abort());
    const source = this.#source;
    if (!source || !this.#map.hasLayer(this)) {
      return;
    }
    const middle = sight.getCenter().divideBy(SIDE).subtract([0.5, 0.5]);
    const stale = [...this.#tiles.values()].filter((tile) => seen(tile) && tile.key !== source.key);
    const waiting = stale
      .filter((tile) => !tile.loading)
      .sort((a, b) => middle.distanceTo(a.coords) - middle.distanceTo(b.coords));
    const side = Math.max(...waiting.map((tile) => tile.canvas.width));
    const suspects = waiting.filter((tile) => tile.suspect === source.key);
    const others = waiting.filter((tile) => tile.suspect !== source.key);
    const blocks = blocksOf(others, LONGEST_SIDE / side, MOST_PIXELS / side ** 2);
    for (const block of [...blocks, ...suspects.map((tile) => [tile])]) {
      this.#request(block, side, source);
    }
    if (stale.length === 0) {
      this.#listener.drawn();
    }
  }

  /** @param {Tile[]} block @param {number} side of each, in pixels @param {Source} source */
  async #request(block, side, source) {
    const request = new AbortController();
    this.#requests.set(request, block);
    block.forEach((tile) => (tile.loading = true));
    /* A failure is told before its tiles count as done, or their scene would pass as good. */
    let failed = false;
    await attempt(
      () => paint(block, side, source, request.signal),
      (failure) => {
        failed = true;
        this.#listener.failed(failure);
      },
    );
    /* A mistake may spoil only some of a block's tiles, so each is then tried alone. */
    const again = failed && block.length > 1;
    for (const tile of block) {
      tile.suspect = again ? source.key : "";
      tile.key = request.signal.aborted || again ? tile.key : source.key;
      tile.loading = false;
    }
    this.#requests.delete(request);
    this.#plan();
  }

  /** Asks again for every tile, as after a lost connection. */
  forget() {
    for (const tile of this.#tiles.values()) {
      tile.key = "";
    }
  }
}

/**
 * @param {Tile[]} block
 * @param {number} side of each, in pixels
 * @param {Source} source
 * @param {AbortSignal} signal
 */
async function paint(block, side, source, signal) {
  const [first] = block;
  const across = block[block.length - 1].coords.subtract(first.coords).add([1, 1]);
  const grid = gridWithin(first.area, side, across, source.bounds);
  const picture = grid && (await fetchPicture(source.query, grid, signal));
  for (const tile of block) {
    const { x, y } = first.coords.subtract(tile.coords).multiplyBy(side);
    const context = tile.canvas.getContext("2d");
    /* The window has moved to a sharper screen. */
    if (tile.canvas.width !== side) {
      tile.canvas.width = tile.canvas.height = side;
    }
    if (!picture || picture.width + x < side || picture.height + y < side) {
      context?.clearRect(0, 0, side, side);
    }
    if (picture) {
      context?.putImageData(picture, x, y, -x, -y, side, side);
    }
    tile.reveal?.();
    tile.reveal = null;
  }
}

/**
 * A block's pixels whose centres lie in the bounds, which start at the origin; null if none do.
 * @param {Area} first the area of its first tile
 * @param {number} side
 * @param {L.Point} across its size in tiles
 * @param {Area} [bounds]
 */
function gridWithin(first, side, across, bounds) {
  const pixel = first.width / side;
  const count = (/** @type {number} */ start, /** @type {number} */ tiles, end = Infinity) =>
    bounds && start < 0 ? 0 : Math.min(tiles * side, Math.round((end - start) / pixel));
  const columns = count(first.x, across.x, bounds?.width);
  const rows = count(first.z, across.y, bounds?.depth);
  const grid = { ...first, width: columns * pixel, depth: rows * pixel, columns, rows };
  return columns > 0 && rows > 0 ? grid : null;
}
