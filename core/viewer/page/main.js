/**
 * Ties the page together: each action changes the view, and `show` makes the page agree with it.
 */
import { ask } from "./api.js";
import { showChart } from "./chart.js";
import { startShortcuts, startTabs } from "./chrome.js";
import { find, findInput, findSelect, offer, rounded } from "./dom.js";
import { Download } from "./download.js";
import { boundsOf, findLayer, hasLayer, layersByMode, unshadedOf, versionsOf } from "./layers.js";
import { Legend, survey, visitingPixel } from "./legend.js";
import { WorldMap } from "./map.js";
import { Params } from "./params.js";
import { Relief } from "./relief.js";
import { Session } from "./session.js";
import { explain } from "./spot.js";
import { Latest, notify, notifyFailure } from "./status.js";
import { readView, settingsOf, writeView } from "./view.js";

/** @typedef {import("./api.js").Scene} Scene */

/* In metres: the largest pixel at which scattered points are drawn. */
const POINTS_PIXEL = 8;
/* A slider is followed no faster than this. */
const SETTING_MILLISECONDS = 60;

const view = readView();
const modes = [...find("modes").querySelectorAll("input")];
const session = new Session(view, adopt, () => map.tiles.show(null));
const map = new WorldMap({
  drawn() {
    session.drawn();
    showLegend();
  },
  failed: (failure) => session.failed(failure),
  moved(at) {
    if (session.scene?.world === view.world) {
      view.at = at;
      writeView(view);
      showMap(session.scene);
      if (!map.sight) {
        notify("The world is out of sight: F brings it back");
      }
    }
  },
  picked: pick,
});
const legend = new Legend(visit);
const params = new Params(changeSetting, () => choose({ settings: new Map() }));
const download = new Download();
const relief = new Relief();
const ranging = new Latest();
const locating = new Latest();
let settingTimer = 0;

// ---- Showing ----

/**
 * The mode that is shown, which is another than the view's in a world that lacks it.
 * @param {Scene} scene
 */
function modeIn(scene) {
  const layers = layersByMode(scene, view.layer);
  const possible = (/** @type {string} */ mode) =>
    mode === "chart" ||
    (mode === "3d"
      ? hasLayer(scene, "height", "field")
      : Object.hasOwn(layers, mode) && Boolean(layers[mode]));
  const mode = [view.mode, "map", "biome", "layer", "chart"].find(possible) ?? "";
  const layer = layers[mode];
  const plain = mode === "layer" && hasLayer(scene, layer ?? "", "labels");
  const under = mode === "biome" || mode === "mesh" ? unshadedOf(scene) : layers.map;
  return { mode, possible, layer, under: plain ? undefined : under };
}

/** @param {Scene} scene @param {boolean} afresh */
function adopt(scene, afresh) {
  view.world ||= scene.world;
  view.seed ||= scene.seed;
  document.title = `${scene.world}, seed ${scene.seed} · Ecotone`;
  legend.enter(scene);
  if (afresh) {
    map.tiles.forget();
  }
  /* While another world fails to open, the last good one stays where it is. */
  if (scene.world === view.world || afresh) {
    map.enter(scene, view.at);
  }
  show();
  writeView(view);
  params.show(scene, view.settings);
  map.pin(view.spot);
  explain(scene, view.spot);
}

function show() {
  const { scene } = session;
  if (!scene) {
    return;
  }
  const { mode, possible } = modeIn(scene);
  offer(
    findSelect("world"),
    scene.worlds.map(({ name }) => name),
    view.world,
  );
  find("world-help").textContent =
    scene.worlds.find(({ name }) => name === scene.world)?.help ?? "";
  if (document.activeElement !== find("seed")) {
    findInput("seed").value = view.seed;
  }
  modes.forEach((input, index) => {
    input.checked = input.value === mode;
    input.disabled = !possible(input.value);
    input.title = input.disabled ? "This world has no such layer" : `Key ${index + 1}`;
  });
  find("chart").hidden = mode !== "chart";
  find("relief").hidden = mode !== "3d";
  find("flat").inert = mode === "chart" || mode === "3d";
  showPicker(scene);
  showMap(scene);
  if (mode === "chart") {
    showChart(scene, visit);
  }
  if (mode === "3d") {
    relief.show(scene, settingsOf(view), map.sight ?? scene.area);
  } else {
    relief.hide();
  }
}

/** @param {Scene} scene */
function showPicker(scene) {
  const { mode, layer = "" } = modeIn(scene);
  const shown = mode === "layer" ? findLayer(scene, layer) : undefined;
  find("picker").hidden = !shown;
  find("ramp").hidden = shown?.type !== "field";
  document.body.classList.toggle("tinted", shown?.type === "field" && !view.grey);
  if (!shown) {
    return;
  }
  const versions = versionsOf(scene);
  offer(findSelect("layer"), [...new Set(versions.map(({ name }) => name))].sort(), shown.name);
  offer(
    findSelect("after"),
    versions.filter(({ name }) => name === shown.name).map(({ stage }) => stage),
    shown.stage,
  );
  if (shown.type === "field" && !view.range) {
    if (shown.name === "height") {
      view.range = scene.heights;
    } else {
      fitRange(boundsOf(scene) ?? map.sight);
    }
  }
  find("ramp-name").textContent = layer;
  findInput("low").value = String(view.range?.[0] ?? "");
  findInput("high").value = String(view.range?.[1] ?? "");
  findInput("grey").checked = view.grey;
}

/** All that depends on the area in sight. @param {Scene} scene */
function showMap(scene) {
  const { mode, layer, under } = modeIn(scene);
  const area = map.sight;
  download.show({
    scene,
    area,
    settings: settingsOf(view),
    layer: mode === "layer" ? layer : undefined,
  });
  const shown = layer ? findLayer(scene, layer) : undefined;
  const tooFar = Boolean(shown?.scattered) && map.pixel > POINTS_PIXEL;
  if (tooFar) {
    notify(`Zoom in to see the ${shown?.name}`);
  }
  const [low, high] = (shown?.type === "field" && view.range) || [];
  const query = tooFar ? { layer: under } : { layer, low, high, under };
  const ready = query.layer && (shown?.type !== "field" || view.range);
  /* No stage need read the biomes' colours, so they may change while the fingerprint does not. */
  const key = JSON.stringify([mode === "biome" ? scene.id : scene.fingerprint, query]);
  map.tiles.show(
    ready ? { key, query: { scene: scene.id, ...query }, bounds: boundsOf(scene) } : null,
  );
  if (!layer) {
    showLegend();
  }
}

function showLegend() {
  const { scene } = session;
  if (scene) {
    const { mode, layer = "" } = modeIn(scene);
    const biomes = hasLayer(scene, "biome", "labels") ? "biome" : undefined;
    const own = mode === "layer" && hasLayer(scene, layer, "labels");
    legend.show(scene, own ? layer : biomes, own ? undefined : unshadedOf(scene), map.sight);
  }
}

// ---- Actions ----

/** Changes how the scene is shown. @param {Partial<import("./view.js").View>} changes */
function change(changes) {
  ranging.cancel();
  Object.assign(view, changes);
  show();
  writeView(view);
}

/** Changes which scene it is. @param {Partial<import("./view.js").View>} changes */
function choose(changes) {
  Object.assign(view, changes);
  writeView(view, true);
  session.open();
  if (session.scene) {
    params.show(session.scene, view.settings);
  }
}

/** @param {string} path @param {string} text */
function changeSetting(path, text) {
  if (text) {
    view.settings.set(path, text);
  } else {
    view.settings.delete(path);
  }
  if (session.scene && text) {
    params.show(session.scene, view.settings);
  }
  settingTimer ||= window.setTimeout(() => {
    settingTimer = 0;
    writeView(view);
    session.open();
  }, SETTING_MILLISECONDS);
}

/** @param {import("./api.js").Area | null} area */
function fitRange(area) {
  const { scene } = session;
  const layer = scene && modeIn(scene).layer;
  if (layer && area) {
    ranging.run(async (signal) => {
      const [low, high] = (await survey(scene, layer, area, signal)).range;
      const digits = 3 + Math.max(0, Math.ceil(Math.log10(Math.abs(high) / (high - low)))) || 3;
      change({ range: [low, high].map((end) => rounded(end, Math.min(digits, 9))) });
    });
  }
}

/** @param {number[]} [spot] */
async function pick(spot) {
  view.spot = spot;
  writeView(view);
  map.pin(spot);
  if (session.scene) {
    await explain(session.scene, spot);
    map.uncoverPin(find("spot").getBoundingClientRect());
  }
}

/** @param {string} biome */
function visit(biome) {
  const [x, z] = map.middle;
  const { scene } = session;
  if (!scene) {
    return;
  }
  locating.run(async (signal) => {
    const found = await ask("locate", { scene: scene.id, biome, x, z }, signal);
    const pixel = await visitingPixel(scene, biome, found, signal);
    change({ mode: find("flat").inert ? "map" : view.mode });
    map.visit([found.x, found.z], pixel);
    pick([found.x, found.z]);
  }, notifyFailure);
}

/** @param {string} seed */
function chooseSeed(seed) {
  findInput("seed").value = seed;
  choose({ seed });
}

/** @param {bigint} step */
function stepSeed(step) {
  chooseSeed(/^[-+]?\d+$/.test(view.seed) ? String(BigInt(view.seed) + step) : "1");
}

function focusMode() {
  (!find("relief").hidden ? relief : !find("chart").hidden ? find("chart") : map).focus();
}

/** @param {string} mode */
function chooseMode(mode) {
  change({ mode });
  focusMode();
}

findSelect("world").onchange = () =>
  choose({
    world: findSelect("world").value,
    settings: new Map(),
    at: undefined,
    spot: undefined,
    range: undefined,
  });
find("seed").onchange = () => chooseSeed(findInput("seed").value.trim() || view.seed);
find("previous-seed").onclick = () => stepSeed(-1n);
find("next-seed").onclick = () => stepSeed(1n);
find("random-seed").onclick = () => chooseSeed(String(Math.floor(Math.random() * 1e6)));
for (const input of modes) {
  input.onchange = () => change({ mode: input.value });
}
find("layer").onchange = () => change({ layer: findSelect("layer").value, range: undefined });
find("after").onchange = () =>
  change({ layer: `${findSelect("layer").value}@${findSelect("after").value}` });
find("ramp-ends").onchange = () =>
  change({
    range: ["low", "high"].map((end) => findInput(end).valueAsNumber || 0).sort((a, b) => a - b),
  });
find("grey").onchange = () => change({ grey: findInput("grey").checked });
find("fit-range").onclick = () => fitRange(map.sight);
find("close-spot").onclick = () => pick();

window.onpopstate = () => {
  Object.assign(view, readView());
  if (session.scene?.world === view.world) {
    map.place(view.at);
  }
  session.open();
};

startTabs();
startShortcuts({
  ...Object.fromEntries(
    modes.map((input, index) => [index + 1, () => input.disabled || chooseMode(input.value)]),
  ),
  "[": () => stepSeed(-1n),
  "]": () => stepSeed(1n),
  r: () => find("random-seed").click(),
  f: () => map.place(),
  g: () => find("position").focus(),
  escape: () => pick(),
});
/* With nothing else in focus, the keys that steer a map go to it. */
document.addEventListener(
  "keydown",
  (event) => {
    if (event.target === document.body && /^(Arrow|[-+=]$)/.test(event.key)) {
      focusMode();
    }
  },
  { capture: true },
);
await session.open();
session.watch();
