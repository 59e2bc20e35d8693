/** The map: Leaflet on a plane in metres, with x as its longitude and z as its latitude. */
import { find, findAs, findInput, lengthText } from "./dom.js";
import { boundsOf } from "./layers.js";
import { notify } from "./status.js";
import { Tiles } from "./tiles.js";
import { numbersIn } from "./view.js";

/** @typedef {import("./api.js").Scene} Scene @typedef {import("./api.js").Area} Area */

/* Metres. The engine's limit is a little farther, which leaves room for the tiles in sight. */
const FARTHEST = 9.9e9;
const CLOSEST_ZOOM = 5;
/* Each region in sight has to be simulated, so they stay at least this many pixels wide. */
const REGION_PIXELS = 400;
const LONGEST_SCALE = 110;
/* Pixels between the pin and a card that would hide it. */
const PIN_ROOM = 90;

export class WorldMap {
  /* The metres in a pixel at zoom 0, from 1 to 2. Leaflet zooms by twos, so this is what lets a
   * world fill the window with pixels that are drawn, not stretched. */
  #unit = 1;
  /** @type {Scene | null} */
  #scene = null;
  #map;
  #reach = L.latLngBounds([0, 0], [0, 0]);
  #pin = L.marker([0, 0], {
    icon: L.divIcon({ className: "pin", iconSize: [16, 16] }),
    interactive: false,
    keyboard: false,
  });
  #position = findInput("position");

  /**
   * @param {ConstructorParameters<typeof Tiles>[1] & {moved: (at: number[]) => void,
   *     picked: (spot?: number[]) => void}} listener
   */
  constructor(listener) {
    const metres = (/** @type {number} */ zoom) => this.#unit * 2 ** -zoom;
    const crs = {
      ...L.CRS.Simple,
      pointToLatLng: (/** @type {L.PointExpression} */ point, /** @type {number} */ zoom) =>
        L.latLng(L.point(point).y * metres(zoom), L.point(point).x * metres(zoom)),
      latLngToPoint: (/** @type {L.LatLngExpression} */ place, /** @type {number} */ zoom) =>
        L.point(L.latLng(place).lng / metres(zoom), L.latLng(place).lat / metres(zoom)),
    };
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const map = (this.#map = L.map("map", {
      crs,
      center: [0, 0],
      zoom: 0,
      maxZoom: CLOSEST_ZOOM,
      attributionControl: false,
      zoomControl: false,
      zoomAnimation: !still,
      fadeAnimation: false,
      inertia: !still,
      keyboardPanDelta: 160,
      wheelPxPerZoomLevel: 120,
    }));
    this.tiles = new Tiles(map, listener);
    map.on("moveend", () => {
      /* A finger can leave the map between pixels, where it would be blurred. */
      const pane = map.getPanes().mapPane;
      L.DomUtil.setPosition(pane, L.DomUtil.getPosition(pane).round());
      this.#showReadout();
      listener.moved([...this.#rounded(map.getCenter()), this.pixel]);
    });
    map.on("mousemove", (event) => this.#showPosition(event.latlng));
    map.on("mouseout", () => this.#showReadout());
    const pick = (/** @type {L.LatLng} */ place) =>
      listener.picked(this.#reach.contains(place) ? this.#rounded(place) : undefined);
    map.on("click", (event) => pick(event.latlng));
    /* Leaflet takes the focus on a click too, so :focus-visible cannot tell when to mark the
     * middle. */
    for (const name of ["keydown", "pointerdown"]) {
      document.addEventListener(
        name,
        () => map.getContainer().classList.toggle("keyed", name === "keydown"),
        { capture: true },
      );
    }
    map.getContainer().addEventListener("keydown", (event) => {
      if (event.key === "Enter") {
        pick(map.getCenter());
      }
    });
    new ResizeObserver(() => map.invalidateSize()).observe(map.getContainer());
    find("zoom-in").onclick = () => map.zoomIn();
    find("zoom-out").onclick = () => map.zoomOut();
    find("fit").onclick = () => this.place();
    this.#position.onfocus = () => this.#position.select();
    this.#position.onkeydown = (event) => event.key !== "Enter" || this.#goToTyped();
  }

  /** The metres in a pixel. */
  get pixel() {
    return this.#unit * 2 ** -this.#map.getZoom();
  }

  get middle() {
    return this.#rounded(this.#map.getCenter());
  }

  /** The part of the world that is in sight, in whole metres; null if none is. */
  get sight() {
    const seen = this.#map.getBounds();
    const bounds = this.#scene && boundsOf(this.#scene);
    const x = Math.max(Math.floor(seen.getWest()), bounds?.x ?? -Infinity);
    const z = Math.max(Math.floor(seen.getSouth()), bounds?.z ?? -Infinity);
    const width = Math.min(Math.ceil(seen.getEast()), bounds?.width ?? Infinity) - x;
    const depth = Math.min(Math.ceil(seen.getNorth()), bounds?.depth ?? Infinity) - z;
    return width > 0 && depth > 0 ? { x, z, width, depth } : null;
  }

  /** @param {Scene} scene @param {number[]} [at] as in a View */
  enter(scene, at) {
    const limits = (/** @type {Scene | null} */ of) => JSON.stringify([of?.size, of?.region]);
    const same = at && this.#scene?.world === scene.world && limits(this.#scene) === limits(scene);
    this.#scene = scene;
    if (!same) {
      this.place(at);
    }
  }

  /** @param {number[]} [at] as in a View; without it, the whole of the world's area */
  place(at) {
    const scene = this.#scene;
    if (!scene) {
      return;
    }
    const map = this.#map;
    const bounds = boundsOf(scene);
    const [x, z, asked] = at ?? this.#fitted(scene.area);
    const coarsest = bounds
      ? Math.max(bounds.width, bounds.depth) / 200
      : scene.region > 0
        ? scene.region / REGION_PIXELS
        : Math.max(scene.area.width / 200, 1000);
    const pixel = Math.max(Math.min(asked, coarsest), 2 ** -CLOSEST_ZOOM);
    const zoom = -Math.floor(Math.log2(pixel));
    this.#reach = bounds
      ? L.latLngBounds([0, 0], [bounds.depth, bounds.width])
      : L.latLngBounds([-FARTHEST, -FARTHEST], [FARTHEST, FARTHEST]);
    this.tiles.remove();
    /* Few enough bits that a pixel's position is the same number in any block of tiles. */
    this.#unit = Math.round(pixel * 2 ** zoom * 256) / 256;
    map.options.minZoom = -Math.floor(Math.log2(Math.max(coarsest, pixel) / this.#unit));
    L.Util.setOptions(this.tiles, { bounds: this.#reach });
    const within = (/** @type {number} */ value) => Math.max(-FARTHEST, Math.min(value, FARTHEST));
    /* Without `reset`, Leaflet would keep positions that it worked out in the old unit. */
    map.setView([within(z), within(x)], zoom, /** @type {L.ZoomPanOptions} */ ({ reset: true }));
    this.tiles.addTo(map);
  }

  /** Brings a position to the middle, with pixels no larger than given. @param {number[]} spot */
  visit([x, z], pixel = Infinity) {
    const zoom = Math.max(this.#map.getZoom(), Math.ceil(Math.log2(this.#unit / pixel)));
    this.#map.setView([z, x], zoom, { animate: false });
  }

  /** @param {number[]} [spot] */
  pin(spot) {
    if (spot) {
      this.#pin.setLatLng([spot[1], spot[0]]).addTo(this.#map);
    } else {
      this.#pin.remove();
    }
  }

  /** Pans if the card hides the pin, and there is room beside it. @param {DOMRect} card */
  uncoverPin(card) {
    const pin = this.#pin.getElement()?.getBoundingClientRect();
    const room = card.left - this.#map.getContainer().getBoundingClientRect().left;
    if (pin && pin.right > card.left && pin.bottom > card.top && room > 1.5 * PIN_ROOM) {
      this.#map.panBy([Math.round(pin.right - card.left + PIN_ROOM), 0]);
    }
  }

  focus() {
    this.#map.getContainer().focus({ preventScroll: true });
  }

  /** @param {Area} area */
  #fitted(area) {
    const size = this.#map.getSize();
    const exact = Math.max(
      area.width / Math.max(size.x - 24, 100),
      area.depth / Math.max(size.y - 24, 100),
    );
    /* Few enough bits that every tile's corner is an exact number. */
    const step = 2 ** (Math.floor(Math.log2(exact)) - 4);
    return [area.x + area.width / 2, area.z + area.depth / 2, Math.ceil(exact / step) * step];
  }

  /** To as many decimals as a pixel deserves. @param {L.LatLng} place */
  #rounded(place) {
    const decimals = this.pixel < 0.1 ? 2 : this.pixel < 1 ? 1 : 0;
    return [place.lng, place.lat].map((value) => Number(value.toFixed(decimals)));
  }

  /** @param {L.LatLng} place */
  #showPosition(place) {
    if (document.activeElement !== this.#position) {
      this.#position.value = this.#rounded(place).join(", ");
    }
  }

  #showReadout() {
    const most = LONGEST_SCALE * this.pixel;
    const power = 10 ** Math.floor(Math.log10(most));
    const metres = power * ([5, 2].find((digit) => digit * power <= most) ?? 1);
    find("scale").textContent = lengthText(metres);
    find("scale").style.width = `${metres / this.pixel}px`;
    findAs("zoom-in", HTMLButtonElement).disabled = this.#map.getZoom() >= CLOSEST_ZOOM;
    findAs("zoom-out", HTMLButtonElement).disabled = this.#map.getZoom() <= this.#map.getMinZoom();
    this.#showPosition(this.#map.getCenter());
  }

  #goToTyped() {
    const spot = numbersIn(this.#position.value, 2);
    if (spot) {
      this.focus();
      this.place([...spot, this.pixel]);
    } else {
      notify("A position is x, z in metres, such as 7000, 9000");
    }
    return true;
  }
}
