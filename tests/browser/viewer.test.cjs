/** The viewer's page, as a user meets it. One server and one page serve all the tests, in order. */
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, test } = require("node:test");
const {
  COMMAND,
  PATIENCE,
  inTime,
  save,
  settle,
  startBrowser,
  startViewer,
} = require("./driver.cjs");

const MARKUP = "<script><img src=x>";

const WORLD = `worlds:
  farm:
    size: 2048
    params:
      roughness: {default: 3, range: [1, 8]}
    stages:
      - {name: base, use: noise, out: height, with: {wavelength: 900, octaves: $roughness, range: [5, 60]}}
      - {name: pond, use: formula, out: height, with: {lua: "z > 1800 and -10 or height"}}
      - {use: sea}
      - {use: table, with: {table: farm}}
      - {use: biomes, with: {blend: 0}}
      - {name: trees, use: scatter}
tables:
  farm: {rows: {layer: height, bands: {low: 30, high: rest}}, cells: {low: pasture, high: copse}}
biomes:
  farm/pond: {color: "#ddcc88", priority: 9, where: {water_kind: sea}}
  farm/pasture: {color: "#88bb55"}
  farm/copse: {color: "#448844", trees: {density: 2, min_spacing: 8, species: {oak: {}}}}
  "${MARKUP}": {worlds: [farm], color: "#000000", suits: "x > 1900 and z < 200"}
`;

/** @param {string} color @param {string} suits */
const bog = (color, suits = "site.x < 500") => `biome "bog" {
  worlds = { "farm" },
  color = "${color}",
  suits = function(site) return ${suits} end,
}
`;

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "ecotone test "));
const mod = path.join(folder, "farm");
const script = path.join(mod, "scripts/bog.lua");
/** @type {string[]} */
const errors = [];
/** @type {Awaited<ReturnType<typeof startViewer>>} */
let viewer;
/** @type {import("playwright-core").Browser} */
let browser;
/** @type {import("playwright-core").Page} */
let page;

/** @param {string} name of a part of the view in the URL */
const viewed = (name) => new URLSearchParams(new URL(page.url()).hash.slice(1)).get(name) ?? "";

/** @param {string} view */
async function go(view) {
  await page.evaluate((hash) => (location.hash = hash), view);
  await settle(page);
}

/** Where a position is in the window. @param {number} x @param {number} z */
async function pointOf(x, z) {
  const [middleX, middleZ, pixel] = viewed("at").split(",").map(Number);
  const box = await page.locator("#map").boundingBox();
  assert(box);
  return {
    x: box.x + box.width / 2 + (x - middleX) / pixel,
    y: box.y + box.height / 2 + (z - middleZ) / pixel,
  };
}

/**
 * Waits until the map has a colour at a position.
 * @param {number} x
 * @param {number} z
 * @param {string} color
 */
async function expectColor(x, z, color) {
  await page.waitForFunction(
    ({ point, wanted }) =>
      [...document.querySelectorAll("canvas")].some((tile) => {
        const box = tile.getBoundingClientRect();
        const pixel =
          tile.matches(".leaflet-tile") &&
          tile.getContext("2d")?.getImageData(point.x - box.x, point.y - box.y, 1, 1);
        return (
          pixel &&
          `#${[...pixel.data].map((byte) => byte.toString(16).padStart(2, "0")).join("")}` ===
            `${wanted}ff`
        );
      }),
    { point: await pointOf(x, z), wanted: color },
  );
  await settle(page);
}

/** The RGBA of the 256 x 256 pixels at the world's corner, which several tiles share. */
async function cornerTile() {
  const point = await pointOf(1, 1);
  return Buffer.from(
    await page.evaluate(({ x, y }) => {
      const tiles = [...document.querySelectorAll("canvas")]
        .filter((canvas) => canvas.matches(".leaflet-tile"))
        .map((canvas) => ({ canvas, box: canvas.getBoundingClientRect() }));
      const corner = tiles.find(({ box }) => Math.hypot(box.x - x, box.y - y) < 3)?.box;
      const joined = corner && new OffscreenCanvas(256, 256).getContext("2d");
      for (const { canvas, box } of tiles) {
        joined?.drawImage(canvas, box.x - (corner?.x ?? 0), box.y - (corner?.y ?? 0));
      }
      const bytes = joined?.getImageData(0, 0, 256, 256).data ?? [];
      return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    }, point),
    "base64",
  );
}

/** The same from the command. @param {string} layer @param {...string} words */
function generatedTile(layer, ...words) {
  const side = 256 * Number(viewed("at").split(",")[2]);
  const out = fs.mkdtempSync(path.join(folder, "out-"));
  const command = [
    "generate",
    "farm",
    "--mod",
    mod,
    "--area",
    `0,0,${side},${side}`,
    "--pixels",
    "256",
    "--export",
    "npy",
    "--layers",
    layer,
    "--quiet",
    "-o",
    out,
    ...words,
  ];
  execFileSync(COMMAND, command, { timeout: PATIENCE, killSignal: "SIGKILL" });
  return fs.readFileSync(path.join(out, `${layer}.npy`)).subarray(-256 * 256 * 4);
}

/** @param {string} name */
const chooseMode = (name) =>
  page
    .getByRole("radio", { name })
    .check()
    .then(() => settle(page));
/** @param {string} selector @param {string | RegExp} text */
const expectText = (selector, text) =>
  page.locator(selector).filter({ hasText: text }).first().waitFor();

let failed = false;

/**
 * Each test starts where the one before it ended, so after a failure the rest would only wait.
 * @param {string} name
 * @param {() => Promise<void>} work
 */
function step(name, work) {
  test(name, { timeout: 2 * PATIENCE }, async (context) => {
    if (failed) {
      return context.skip("an earlier test failed");
    }
    failed = true;
    await Promise.race(viewer ? [work(), viewer.gone] : [work()]);
    assert.deepEqual(errors, []);
    failed = false;
  });
}

step("the viewer starts", async () => {
  save(path.join(mod, "data/farm.yaml"), WORLD);
  save(path.join(mod, "mod.yaml"), "name: farm\n");
  save(script, bog("#aa00aa"));
  viewer = await startViewer("farm", "--mod", mod);
});

step("its page loads", async () => {
  browser = await startBrowser();
  page = await browser.newPage({ viewport: { width: 900, height: 560 }, reducedMotion: "reduce" });
  page.setDefaultTimeout(PATIENCE);
  page.on("pageerror", (error) => errors.push(String(error.stack)));
  page.on(
    "request",
    (request) => request.url().includes(viewer.address) || errors.push(request.url()),
  );
  await page.goto(viewer.address);
  await expectText("#shares", "bog");
  await settle(page);
});

after(async () => {
  const ends = [browser && inTime(browser.close(), "the browser did not close"), viewer?.stop()];
  await Promise.all(ends).finally(() => fs.rmSync(folder, { recursive: true }));
});

step("it opens on the whole world, with the pixels that generate gives", async () => {
  assert.equal(await page.title(), "farm, seed 1 · Ecotone");
  assert.equal(viewed("at"), "1024,1024,3.875");
  assert.equal(await page.textContent("#scale"), "200 m");
  /* 500 of 2048 m across, and dry for 1800. */
  await expectText("#shares li", /^bog21\.\d%$/);
  assert((await cornerTile()).equals(generatedTile("map")));
});

step("a biome's name is text, wherever it appears", async () => {
  await page.locator("#shares button").filter({ hasText: MARKUP }).click();
  await expectText("#spot-title", MARKUP);
  assert.equal(await page.locator("body script, #shares img, #spot img").count(), 0);
  const [x, z] = viewed("spot").split(",").map(Number);
  assert(x > 1900 && x < 1910 && z > 190 && z < 200, "the legend leads to its nearest place");
  await settle(page);
  const pin = await page.locator(".pin").boundingBox();
  const card = await page.locator("#spot").boundingBox();
  assert(pin && card && pin.x + pin.width < card.x, "the card does not hide the pin");
  await page.keyboard.press("Escape");
});

step("keys zoom and pan, and the URL brings the view back", async () => {
  await go("world=farm&seed=1&at=100,100,2");
  await page.locator("#map").press("+");
  await page.waitForURL(/at=100,100,1$/);
  await page.keyboard.press("ArrowRight");
  await page.waitForURL(/at=260,100,1$/);
  await page.reload();
  await settle(page);
  assert.equal(await page.inputValue("#position"), "260, 100");
  assert((await cornerTile()).equals(generatedTile("map")));
});

step("modes and seeds change the picture", async () => {
  await page.keyboard.press("f");
  await page.keyboard.press("]");
  await page.waitForFunction(() => document.title.includes("seed 2"));
  await settle(page);
  assert((await cornerTile()).equals(generatedTile("map", "--seed", "2")));
  await chooseMode("Rivers");
  assert((await cornerTile()).equals(generatedTile("river_view", "--seed", "2")));
  await chooseMode("Layer");
  await page.fill("#low", "-10");
  await page.fill("#high", "-9");
  await page.keyboard.press("Enter");
  await expectColor(1000, 1900, "#000000");
  await page.selectOption("#after", "base");
  await expectColor(1000, 1900, "#ffffff");
  await chooseMode("Chart");
  await expectText("#chart tr", /lowbelow 30pasture/);
  await chooseMode("Biomes");
});

step("among the biomes, water is drawn as water and not as its bed", async () => {
  const side = Number(viewed("at").split(",")[2]);
  const [column, row] = [Math.floor(900 / side), Math.floor(1900 / side) - 256];
  const area = [0, 256 * side, 256 * side, 256 * side].join();
  const rivers = generatedTile("river_view", "--seed", "2", "--area", area);
  const [red, green, blue] = rivers.subarray(4 * (256 * row + column));
  assert(blue > red + 30);
  await expectColor(900, 1900, `#${Buffer.from([red, green, blue]).toString("hex")}`);
});

step("saving a Lua biome changes its pixels", async () => {
  await expectColor(300, 600, "#aa00aa");
  save(script, bog("#ffcc00"));
  await expectColor(300, 600, "#ffcc00");
});

step("a mistake is shown over the last good world, until it is mended", async () => {
  save(script, bog("#00ccff").replace("color", "colr"));
  await expectText("#problems", /bog\.lua:3.*did you mean "color"/);
  await expectColor(300, 600, "#ffcc00");
  await page.reload();
  await expectText("#problems", /bog\.lua:3/);
  await expectColor(300, 600, "#ffcc00");

  save(script, bog("#00ccff", "site.x < 500 and error('too wet')"));
  await expectText("#problems", /last good world.*bog\.lua:4.*too wet/s);
  await expectColor(300, 600, "#ffcc00");

  /* A fresh page has no better world, and draws the tiles that the mistake leaves alone. */
  save(script, bog("#00aaff", "site.x < 500 and (site.z < 1500 or error('too far'))"));
  await expectText("#problems", /too far/);
  await page.reload();
  await expectText("#problems", /too far/);
  await expectColor(300, 600, "#00aaff");

  save(script, bog("#00ccff"));
  await expectColor(300, 600, "#00ccff");
  assert(await page.isHidden("#problems"));
});

step("a click explains the spot, and follows edits", async () => {
  const { x, y } = await pointOf(300, 600);
  await page.mouse.click(x, y);
  await expectText("#spot-title", /^bog$/);
  await expectText("#spot-body li", /^bogwon.*scripts\/bog\.lua:\d/);
  save(script, bog("#00ccff", "site.x < 100"));
  await expectText("#spot-title", /^(pasture|copse)$/);
  await page.keyboard.press("Escape");
});

step("the changed parameters, copied into a mod, give the same map", async () => {
  await chooseMode("Map");
  await page.getByRole("tab", { name: "Parameters" }).click();
  const plain = await cornerTile();
  for (const [filter, value] of [
    ["roughness", "5"],
    ["base.range", "[1, 90]"],
    ["pond.lua", "z > 900 and -5 or height"],
    ["map.sun_height", "20"],
  ]) {
    await page.fill("#filter", filter);
    const field = page.locator(".param:visible > :is(input, textarea)").first();
    await field.fill(value);
    await field.blur();
  }
  await page.waitForURL(/sun_height/);
  await settle(page);
  const patch = path.join(folder, "patch");
  save(path.join(patch, "mod.yaml"), "depends: [farm]\n");
  save(path.join(patch, "data/patch.yaml"), await page.innerText("#patch"));
  assert.equal(await page.textContent("#change-count"), "4");
  assert(!(await cornerTile()).equals(plain));
  assert((await cornerTile()).equals(generatedTile("map", "--seed", "2", "--mod", patch)));
  await page.click("#reset-all");
  await settle(page);
  assert((await cornerTile()).equals(plain));
});

step("the area in sight downloads", async () => {
  await page.getByRole("tab", { name: "Download" }).click();
  await page.selectOption("#format", "csv");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
  assert.equal(download.suggestedFilename(), "farm-2-csv.zip");
  assert((await page.innerText("#command")).includes(`--seed 2 --mod '${mod}' --area`));
  assert.match(
    fs.readFileSync(await download.path(), "latin1"),
    /^PK.*trees\.csv.*x,z,height,species.*,oak,/s,
  );
});

step("the 3D view has ground, water and trees", async () => {
  /* A frame can be read only in the task that draws it. */
  await page.evaluate(() => {
    const draw = WebGL2RenderingContext.prototype.drawElementsInstanced;
    WebGL2RenderingContext.prototype.drawElementsInstanced = function (
      /** @type {number[]} */ ...given
    ) {
      Reflect.apply(draw, this, given);
      if (given[4] > 1) {
        const pixels = new Uint8Array(4 * this.drawingBufferHeight);
        this.readPixels(
          this.drawingBufferWidth / 2,
          0,
          1,
          this.drawingBufferHeight,
          this.RGBA,
          this.UNSIGNED_BYTE,
          pixels,
        );
        const shows = (/** @type {number} */ channel) =>
          pixels.some(
            (red, at) =>
              at % 4 === 0 &&
              pixels[at + channel] > red + 30 &&
              pixels[at + channel] > pixels[at + 3 - channel],
          );
        document.body.dataset.seen = `trees ${shows(1) && "ground"} ${shows(2) && "water"}`;
      }
    };
  });
  await chooseMode("3D");
  await page.waitForSelector("body[data-seen]");
  assert.equal(await page.getAttribute("body", "data-seen"), "trees ground water");
});

step("an unbounded world can be seen a million kilometres out", async () => {
  await go("world=wilds&seed=1&mode=map&at=1000000000,-1000000000,8");
  await page.waitForFunction(() => document.title.startsWith("wilds"));
  await page.locator("#map").press("Enter");
  await expectText("#spot-place", "At 1000000000, -1000000000");
  await settle(page);
  assert(await page.isHidden("#problems"));
  assert((await page.locator(".leaflet-tile-loaded").count()) >= 9);
});
