/**
 * Starts the viewer and a headless Chromium. ECOTONE_BUILD names the build folder, if not build/.
 */
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");

const REPOSITORY = path.resolve(__dirname, "../..");
const COMMAND = path.resolve(
  process.env.ECOTONE_BUILD ?? path.join(REPOSITORY, "build"),
  "bin/ecotone",
);

/** @type {typeof import("playwright-core")} */
const playwright = createRequire(path.join(REPOSITORY, "build/browser/"))("playwright-core");

/** The milliseconds that any one wait may take. */
const PATIENCE = 30000;

/**
 * @template Value
 * @param {Promise<Value>} work
 * @param {string} failure what it means if the work does not end in time
 * @returns {Promise<Value>}
 */
function inTime(work, failure) {
  const late = new Promise((_, reject) => setTimeout(reject, PATIENCE, new Error(failure)).unref());
  return Promise.race([work, late]);
}

/** @param {...string} words after `ecotone view` */
async function startViewer(...words) {
  const server = spawn(COMMAND, ["view", "--port", "0", ...words], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  const gone = ended.then(([status, signal]) => {
    throw new Error(`the viewer ended with ${signal ?? `status ${status}`}`);
  });
  const stop = async () => {
    server.kill();
    await inTime(ended, "the viewer did not stop").finally(() => server.kill("SIGKILL"));
  };
  try {
    const printed = Promise.race([once(server.stdout, "data"), gone]);
    const [line] = await inTime(printed, "the viewer printed no address");
    /* `gone` rejects once the viewer has ended, for whatever reason. */
    return { address: new URL(String(line)).href, gone, stop };
  } catch (error) {
    server.kill("SIGKILL");
    throw error;
  }
}

const CHROMIUM_OPTIONS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function startBrowser() {
  return playwright.chromium.launch({
    timeout: PATIENCE,
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: CHROMIUM_OPTIONS,
  });
}

/**
 * Waits until the page has asked for nothing during a few frames.
 * @param {import("playwright-core").Page} page
 */
function settle(page) {
  const calmed = page.evaluate(async () => {
    for (let calm = 0; calm < 3; calm = document.body.ariaBusy === "false" ? calm + 1 : 0) {
      await new Promise(requestAnimationFrame);
    }
  });
  return inTime(calmed, "the page stayed busy");
}

/**
 * Saves as editors do, by renaming a new file over the old.
 * @param {string} file
 * @param {string} text
 */
function save(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}~`, text);
  fs.renameSync(`${file}~`, file);
}

module.exports = {
  CHROMIUM_OPTIONS,
  COMMAND,
  PATIENCE,
  REPOSITORY,
  inTime,
  save,
  settle,
  startBrowser,
  startViewer,
};
