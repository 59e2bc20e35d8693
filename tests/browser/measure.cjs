/**
 * Times the continent in the page, against the clock: from the command's start to the last tile,
 * and from the saving of a file to the last tile. It prints the best of some runs, and the median.
 *
 *     node tests/browser/measure.cjs [RUNS]
 */
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { CHROMIUM_OPTIONS, inTime, save, startViewer } = require("./driver.cjs");

const VIEWS = { whole: "", close: "at=8960,10752,2" };

/** Each changes both pictures. @type {Record<string, (run: number) => string>} */
const EDITS = {
  colour: (run) => `biomes: {steppe: {color: "#aaa0${10 + run}"}}`,
  claim: (run) => `biomes: {cliffs: {where: {slope: {min: 1.1${run}}}}}`,
  trees: (run) => `trees: {steppe: {density: ${30 + run}}}`,
};

/** @typedef {(method: string, params?: object) => Promise<any>} Send a DevTools command */

/**
 * Playwright records every reply's bytes, which slows a redraw by an eighth, so Chromium is driven
 * through its own pipe.
 * @param {string} folder for its profile
 */
async function startPage(folder) {
  const words = ["--headless", "--remote-debugging-pipe", `--user-data-dir=${folder}`];
  const unconfined = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const browser = spawn("chromium", [...words, ...unconfined, ...CHROMIUM_OPTIONS], {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  let unread = "";
  browser.stdio[4]?.on("data", (bytes) => {
    const texts = (unread + bytes).split("\0");
    unread = texts.pop() ?? "";
    for (const { id, result } of texts.map((text) => JSON.parse(text))) {
      browser.emit(`reply ${id}`, result);
    }
  });
  let id = 0;
  /** @type {{sessionId?: string}} */
  const session = {};
  /** @type {Send} */
  const send = async (method, params) => {
    const input = /** @type {import("node:stream").Writable} */ (browser.stdio[3]);
    input.write(`${JSON.stringify({ id: ++id, method, params, ...session })}\0`);
    return (await inTime(once(browser, `reply ${id}`), `no reply to ${method}`))[0];
  };
  const { targetId } = await send("Target.createTarget", { url: "about:blank" });
  Object.assign(session, await send("Target.attachToTarget", { targetId, flatten: true }));
  const stop = () => browser.kill() && once(browser, "close");
  return { send, stop };
}

function notePainting() {
  const put = CanvasRenderingContext2D.prototype.putImageData;
  CanvasRenderingContext2D.prototype.putImageData = function (/** @type {any[]} */ ...given) {
    Reflect.apply(put, this, given);
    Object.assign(window, { painted: Date.now() });
  };
}

/** The milliseconds from `start` to the last tile. @param {Send} send @param {number} start */
async function lastTile(send, start) {
  const expression = 'document.body?.ariaBusy === "false" && window.painted';
  for (let tries = 0; tries < 30; tries++) {
    await sleep(700);
    const { result } = await send("Runtime.evaluate", { expression });
    if (result.value > start) {
      return result.value - start;
    }
  }
  throw new Error("the page drew nothing");
}

/** @param {Send} send @param {string} mod @param {string} view @param {number} run */
async function measure(send, mod, view, run) {
  const file = path.join(mod, "data/edit.yaml");
  save(file, "patch: {}");
  const start = Date.now();
  const viewer = await startViewer("--mod", mod);
  try {
    await send("Page.navigate", { url: `${viewer.address}#${view}` });
    /** @type {Record<string, number>} */
    const times = { cold: await lastTile(send, start) };
    for (const [name, edit] of Object.entries(EDITS)) {
      const saved = Date.now();
      save(file, `patch: {${edit(run)}}`);
      times[name] = await lastTile(send, saved);
      const undone = Date.now();
      save(file, "patch: {}");
      await lastTile(send, undone);
    }
    return times;
  } finally {
    await viewer.stop();
  }
}

/** @param {string} title @param {Record<string, number>[]} runs @param {number} rank from 0 */
function print(title, runs, rank) {
  const time = (/** @type {string} */ key) =>
    runs.map((times) => times[key]).sort((a, b) => a - b)[rank];
  const edits = Object.keys(EDITS).map(
    (key) => `${key} ${time(key)} ms (${(time(key) / time("cold")).toFixed(2)})`,
  );
  console.log(`${title}: cold ${time("cold")} ms; ${edits.join(", ")}`);
}

async function main() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "ecotone-"));
  const { send, stop } = await startPage(path.join(folder, "profile"));
  try {
    const screen = { width: 1366, height: 768, deviceScaleFactor: 1, mobile: false };
    await send("Emulation.setDeviceMetricsOverride", screen);
    await send("Page.enable");
    await send("Page.addScriptToEvaluateOnNewDocument", { source: `(${notePainting})()` });
    for (const [name, view] of Object.entries(VIEWS)) {
      const runs = [];
      while (runs.length < Number(process.argv[2] ?? 7)) {
        runs.push(await measure(send, path.join(folder, "mod"), view, runs.length));
      }
      print(`${name}, best`, runs, 0);
      print(`${name}, median`, runs, runs.length >> 1);
    }
  } finally {
    await stop();
    fs.rmSync(folder, { recursive: true, maxRetries: 5 });
  }
}

main();
