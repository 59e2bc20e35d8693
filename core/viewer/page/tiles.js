/**
 * The map's tiles. Each is a canvas that keeps its picture until a better one arrives, so an edit
 * redraws in place. Only tiles in sight are asked for, nearest the middle first, and one that
 * leaves is cancelled. The browser queues them for its few connections.
 */
import { fetchPicture } from "./api.js";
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
 * @property {L.Coords} coords
 * @property {Area} area
 * @property {(() => void) | null} reveal tells Leaflet that it has its first picture
 * @property {string} key of what it shows, or has failed to
 * @property {AbortController | null} loading
 */

const SIDE = 256;

export class Tiles extends L.GridLayer {
  /** @type {Map<HTMLElement, Tile>} */
  #tiles = new Map();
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
      this.#tiles.get(tile)?.loading?.abort();
      this.#tiles.delete(tile);
    });
    map.on("move moveend", () => this.#plan());
  }

  /** @param {Source | null} source with null, tiles stay as they are */
  show(source) {
    const before = this.#source;
    if (source?.key !== before?.key || source?.query.scene !== before?.query.scene) {
      for (const tile of this.#tiles.values()) {
        tile.loading?.abort();
      }
    }
    this.#source = source;
    this.#plan();
  }

  /** @override @param {L.Coords} coords @param {L.DoneCallback} done */
  createTile(coords, done) {
    const side = Math.min(2, Math.ceil(devicePixelRatio - 0.25)) * SIDE || SIDE;
    const canvas = make("canvas", { width: side, height: side });
    const corner = this.#map.unproject([coords.x * SIDE, coords.y * SIDE], coords.z);
    const width = this.#map.unproject([SIDE, 0], coords.z).lng;
    const area = { x: corner.lng, z: corner.lat, width, depth: width };
    this.#tiles.set(canvas, {
      coords,
      area,
      reveal: () => done(undefined, canvas),
      key: "",
      loading: null,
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
    const source = this.#source;
    if (!source || !this.#map.hasLayer(this)) {
      return;
    }
    const sight = this.#map.getPixelBounds();
    const middle = sight.getCenter().divideBy(SIDE).subtract([0.5, 0.5]);
    const waiting = [];
    let loading = 0;
    for (const [canvas, tile] of this.#tiles) {
      const corner = tile.coords.multiplyBy(SIDE);
      if (
        tile.coords.z !== this.#map.getZoom() ||
        !sight.overlaps(L.bounds(corner, corner.add([SIDE, SIDE])))
      ) {
        tile.loading?.abort();
      } else if (tile.loading) {
        loading += 1;
      } else if (tile.key !== source.key) {
        waiting.push({ canvas, tile, distance: middle.distanceTo(tile.coords) });
      }
    }
    waiting.sort((a, b) => a.distance - b.distance);
    for (const { canvas, tile } of waiting) {
      this.#paint(/** @type {HTMLCanvasElement} */ (canvas), tile, source);
    }
    if (loading + waiting.length === 0) {
      this.#listener.drawn();
    }
  }

  /** @param {HTMLCanvasElement} canvas @param {Tile} tile @param {Source} source */
  #paint(canvas, tile, source) {
    const { signal } = (tile.loading = new AbortController());
    attempt(async () => {
      try {
        const grid = clipped(tile.area, canvas.width, source.bounds);
        const picture = grid && (await fetchPicture(source.query, grid, signal));
        const context = canvas.getContext("2d");
        context?.clearRect(0, 0, canvas.width, canvas.height);
        if (picture) {
          context?.putImageData(picture, 0, 0);
        }
        tile.reveal?.();
        tile.reveal = null;
      } finally {
        tile.key = signal.aborted ? tile.key : source.key;
        tile.loading = null;
        this.#plan();
      }
    }, this.#listener.failed);
  }

  /** Asks again for every tile, as after a lost connection. */
  forget() {
    for (const tile of this.#tiles.values()) {
      tile.key = "";
    }
  }
}

/**
 * The pixels of a tile whose centres lie in the bounds, which start at the origin; null if none do.
 * @param {Area} area
 * @param {number} side
 * @param {Area} [bounds]
 */
function clipped(area, side, bounds) {
  const pixel = area.width / side;
  const count = (/** @type {number} */ start, end = Infinity) =>
    bounds && start < 0 ? 0 : Math.min(side, Math.round((end - start) / pixel));
  const columns = count(area.x, bounds?.width);
  const rows = count(area.z, bounds?.depth);
  const grid = { ...area, width: columns * pixel, depth: rows * pixel, columns, rows };
  return columns > 0 && rows > 0 ? grid : null;
}
