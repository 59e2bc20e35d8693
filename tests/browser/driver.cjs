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

/** @param {...string} words after `ecotone view` */
async function startViewer(...words) {
  const server = spawn(COMMAND, ["view", "--port", "0", ...words], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  const [line] = await Promise.race([once(server.stdout, "data"), ended.then(() => [""])]);
  if (!line) {
    throw new Error("the viewer did not start");
  }
  return {
    address: String(line).trim(),
    async stop() {
      server.kill();
      await ended;
    },
  };
}

function startBrowser() {
  return playwright.chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/**
 * Waits until the page has asked for nothing during a few frames.
 * @param {import("playwright-core").Page} page
 */
function settle(page) {
  return page.evaluate(async () => {
    for (let calm = 0; calm < 3; calm = document.body.ariaBusy === "false" ? calm + 1 : 0) {
      await new Promise(requestAnimationFrame);
    }
  });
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

module.exports = { COMMAND, REPOSITORY, save, settle, startBrowser, startViewer };
