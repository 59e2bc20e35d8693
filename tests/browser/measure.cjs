/**
 * Times the continent in the page, against the clock: from the command's start to the last tile,
 * and from the saving of a file to the last tile. The best of some runs counts.
 *
 *     node tests/browser/measure.cjs [RUNS]
 */
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { save, settle, startBrowser, startViewer } = require("./driver.cjs");

const VIEWS = { whole: "", close: "at=8960,10752,2" };

/** Each changes both pictures. @type {Record<string, (run: number) => string>} */
const EDITS = {
  colour: (run) => `biomes: {steppe: {color: "#aaa0${10 + run}"}}`,
  claim: (run) => `biomes: {cliffs: {where: {slope: {min: 1.1${run}}}}}`,
  trees: (run) => `trees: {steppe: {density: ${30 + run}}}`,
};

/**
 * The milliseconds from `start` to the last tile.
 * @param {import("playwright-core").Page} page
 * @param {number} start
 */
async function lastTile(page, start) {
  await page.waitForFunction((time) => Number(document.body?.dataset.painted) > time, start, {
    polling: 250,
  });
  await page.waitForTimeout(500);
  await settle(page);
  return Number(await page.getAttribute("body", "data-painted")) - start;
}

function notePainting() {
  const put = CanvasRenderingContext2D.prototype.putImageData;
  CanvasRenderingContext2D.prototype.putImageData = function (/** @type {any[]} */ ...given) {
    Reflect.apply(put, this, given);
    document.body.dataset.painted = String(Date.now());
  };
}

/** @param {import("playwright-core").Page} page @param {string} view @param {number} run */
async function measure(page, view, run) {
  const mod = fs.mkdtempSync(path.join(os.tmpdir(), "ecotone-"));
  const file = path.join(mod, "data/edit.yaml");
  save(file, "patch: {}");
  const start = Date.now();
  const viewer = await startViewer("--mod", mod);
  try {
    await page.goto(`${viewer.address}#${view}`);
    /** @type {Record<string, number>} */
    const times = { cold: await lastTile(page, start) };
    for (const [name, edit] of Object.entries(EDITS)) {
      const saved = Date.now();
      save(file, `patch: {${edit(run)}}`);
      times[name] = await lastTile(page, saved);
      const undone = Date.now();
      save(file, "patch: {}");
      await lastTile(page, undone);
    }
    return times;
  } finally {
    await viewer.stop();
    fs.rmSync(mod, { recursive: true });
  }
}

async function main() {
  const browser = await startBrowser();
  try {
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
    await page.addInitScript(notePainting);
    for (const [name, view] of Object.entries(VIEWS)) {
      /** @type {Record<string, number>[]} */
      const runs = [];
      while (runs.length < Number(process.argv[2] ?? 5)) {
        runs.push(await measure(page, view, runs.length));
      }
      const best = (/** @type {string} */ key) => Math.min(...runs.map((times) => times[key]));
      const edits = Object.keys(EDITS).map(
        (key) => `${key} ${best(key)} ms (${(best(key) / best("cold")).toFixed(2)})`,
      );
      console.log(`${name}: cold ${best("cold")} ms; ${edits.join(", ")}`);
    }
  } finally {
    await browser.close();
  }
}

main();
