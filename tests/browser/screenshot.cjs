/** Retakes docs/pictures/viewer.jpg: node tests/browser/screenshot.cjs */
const path = require("node:path");
const { REPOSITORY, settle, startBrowser, startViewer } = require("./driver.cjs");

async function main() {
  const browser = await startBrowser();
  const viewer = await startViewer();
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    await page.goto(`${viewer.address}#at=9700,11700,3&spot=8950,11420`);
    await page.waitForSelector("#shares li");
    await settle(page);
    await page.screenshot({ path: path.join(REPOSITORY, "docs/pictures/viewer.jpg"), quality: 72 });
  } finally {
    await Promise.all([browser.close(), viewer.stop()]);
  }
}

main();
