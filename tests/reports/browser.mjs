// Drives each page in headless Chromium: light, dark and at phone width.
// Usage: node browser.mjs PAGES_FOLDER [SCREENSHOT_FOLDER], with playwright-core on NODE_PATH.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const { chromium } = createRequire(import.meta.url)("playwright-core");
const [folder, screenshots] = process.argv.slice(2);
const looks = {
  light: { colorScheme: "light", viewport: { width: 1360, height: 900 } },
  dark: { colorScheme: "dark", viewport: { width: 1360, height: 900 } },
  phone: { colorScheme: "light", viewport: { width: 360, height: 740 } },
};

const drawing = (page, selector) => page.locator(selector).first().getAttribute("d");

/** Whether an action redraws a shape. */
async function redraws(page, selector, action) {
  const before = await drawing(page, selector);
  await action();
  assert.notEqual(await drawing(page, selector), before, `${selector} did not change`);
}

async function press(page, selector, key) {
  await page.locator(selector).first().focus();
  await page.keyboard.press(key);
}

/** What some pages must do, by keyboard alone. */
const duties = {
  async flockers(page) {
    await redraws(page, ".chosen", () => press(page, "input[name=run]", "ArrowDown"));
    const seed = (await page.textContent("label:has(:checked) b")).replace("seed ", "");
    await press(page, "#chosen button", "Enter");
    await page.getByRole("button", { name: "Copied" }).waitFor();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    assert.ok(copied.startsWith(`SIMWARDEN_SEED=${seed} cargo test`), copied);
    await redraws(page, ".new-head", () => press(page, "input[type=range]", "ArrowRight"));
    const step = await page.textContent("output");
    await press(page, "#agents button", "Enter");
    await page.waitForFunction((old) => document.querySelector("output").textContent !== old, step);
    assert.match(await page.locator(".compass").last().textContent(), /↑ 0%/);
  },
  async sweep(page) {
    assert.equal(await page.locator(".map .region").count(), 1);
    await redraws(page, ".map .ring", () => press(page, "input[name=run]", "ArrowDown"));
    await redraws(page, ".map .cross", () => press(page, "select", "End"));
  },
  async actions(page) {
    assert.ok((await page.locator(".heat title").count()) >= 900);
    assert.match(await page.textContent("#actions-0"), /ROC curve: area/);
  },
  async hostile(page) {
    assert.ok((await page.title()).includes("</script><b>"));
    assert.ok((await page.textContent("#metrics")).includes("</script><b>"));
    const parsed = await page.evaluate((xml) => {
      const tree = new DOMParser().parseFromString(xml, "application/xml");
      return [tree.querySelector("parsererror, b"), tree.querySelector("testcase").getAttribute("name")];
    }, readFileSync(join(folder, "hostile.xml"), "utf8"));
    assert.ok(parsed[0] === null && parsed[1].startsWith('</script><b>"&'));
  },
};

async function visit(context, name, look) {
  const [page, faults] = [await context.newPage(), []];
  const url = pathToFileURL(join(folder, `${name}.html`)).href;
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => request.url() === url || faults.push(`request: ${request.url()}`));
  await page.goto(url);
  const opened = await page.evaluate(() =>
    new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))));
  assert.deepEqual(faults, []);
  assert.match(await page.textContent(".signal"), /GREEN|AMBER|RED/);
  if (screenshots) await page.screenshot({ path: join(screenshots, `${name}-${look}.png`), fullPage: true });
  await duties[name]?.(page);
  if (await page.locator("summary").count()) {
    await press(page, "summary", "Enter");
    await page.locator("details figure").first().waitFor();
  }
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(overflow <= 0, `the page is ${overflow} pixels too wide`);
  assert.doesNotMatch(await page.innerHTML("main"), /NaN|Infinity|undefined|\[object/);
  assert.deepEqual(faults, []);
  await page.close();
  return opened;
}

const names = readdirSync(folder).filter((file) => file.endsWith(".html")).map((file) => file.slice(0, -5));
assert.ok(names.length > 0, `${folder} holds no page`);
const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
const browser = await chromium.launch({ executablePath });
try {
  for (const [look, settings] of Object.entries(looks)) {
    const context = await browser.newContext({ ...settings, permissions: ["clipboard-read", "clipboard-write"] });
    for (const name of names) {
      const outcome = await visit(context, name, look).then(
        (opened) => `ok, drawn in ${opened.toFixed(0)} ms`,
        (error) => ((process.exitCode = 1), `FAILED: ${error.message}`),
      );
      console.log(`${name}, ${look}: ${outcome}`);
    }
    await context.close();
  }
} finally {
  await browser.close();
}
