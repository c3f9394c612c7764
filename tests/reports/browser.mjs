// Drives each page from its file, in headless Chromium and Firefox: light, dark and at phone width.
// Usage: node browser.mjs PAGES_FOLDER [SCREENSHOT_FOLDER], with puppeteer-core on NODE_PATH.
// CHROMIUM and FIREFOX name the programs, if they are not on the PATH.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const puppeteer = createRequire(import.meta.url)("puppeteer-core");
const [folder, screenshots] = process.argv.slice(2);
const [wide, phone] = [{ width: 1360, height: 900 }, { width: 360, height: 740 }];
const found = (names) => execSync(names.map((name) => `command -v ${name}`).join(" || ")).toString().trim();
const browsers = {
  chromium: {
    launch: () => ({
      executablePath: process.env.CHROMIUM ?? found(["chromium"]),
      args: ["--disable-component-update", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
    }),
    looks: { light: wide, dark: wide, phone },
  },
  firefox: {
    launch: () => ({ browser: "firefox", executablePath: process.env.FIREFOX ?? found(["firefox-esr", "firefox"]) }),
    looks: { light: wide, phone },
  },
};

const texts = (page, selector) => page.$$eval(selector, (all) => all.map((own) => own.textContent));
const text = async (page, selector) => (await texts(page, selector)).join("\n");
const paths = (page, selector) => page.$$eval(selector, (all) => all.map((own) => own.getAttribute("d")));
/** The labels of an axis or a chart, without their tooltips. */
const labels = (page, selector) => page.$$eval(`${selector} text`, (all) => all.map((own) => own.firstChild?.data));
/** The points of each unbroken line in a path. */
const strokes = (d) => d.split("M").slice(1).map((part) => part.split("L").map((point) => point.split(" ", 2).map(parseFloat)));
const chosen = (page) => page.$$eval("input[name=run]", (all) => all.findIndex((own) => own.checked));
const choose = async (page, place) => (await page.$$("input[name=run]"))[place].click();

/** Whether an action redraws a shape. */
async function redraws(page, selector, action) {
  const before = await paths(page, selector);
  await action();
  assert.notDeepEqual(await paths(page, selector), before, `${selector} did not change`);
}

async function press(page, selector, key) {
  await page.focus(selector);
  await page.keyboard.press(key);
}

async function find(page, name) {
  await page.$eval("[type=search]", (own) => (own.focus(), own.select()));
  await page.keyboard.type(name);
}

async function assertChosenIsMarked(page) {
  const unmarked = await page.$$eval("svg[role=img]", (all) => all
    .filter((own) => !own.closest("#agents") && !own.ariaLabel.startsWith("ROC"))
    .filter((own) => !own.querySelector(":is(.chosen, .pointer, .ring):not([d=''])")).map((own) => own.ariaLabel));
  assert.deepEqual(unmarked, []);
}

/** Where on the screen a point of the map is. */
const onMap = (page, [x, y]) => page.$eval(".map svg", (map, x, y) => {
  map.scrollIntoView({ block: "center" });
  const point = new DOMPoint(x, y).matrixTransform(map.getScreenCTM());
  return [Math.round(point.x), Math.round(point.y)];
}, x, y);
const marksOf = async (page, selector) => (await paths(page, selector)).flatMap(strokes).map(([point]) => point);

/** Each cross must choose a run of its own, and get the ring. */
async function clickEveryCross(page) {
  const runs = new Set();
  for (const cross of await marksOf(page, ".map .cross")) {
    await page.mouse.click(...(await onMap(page, cross)));
    assert.deepEqual(await marksOf(page, ".map .ring"), [cross]);
    runs.add(await chosen(page));
  }
  assert.equal(runs.size, (await page.$$("input[name=run]")).length);
}

async function assertOnYears(page) {
  assert.deepEqual((await labels(page, ".course")).filter((label) => /^\d{4}$/.test(label)), ["1990", "2000", "2010", "2020"]);
  for (const side of [".old-line", ".new-line", ".band", ".new-band", ".chosen"]) {
    const across = strokes((await paths(page, `.course ${side}`))[0]).flat().map(([x]) => x);
    assert.ok(Math.max(...across) - Math.min(...across) > 250, `${side} does not fill the plot`);
  }
}

/** What some pages must do. */
const duties = {
  async flockers(page) {
    const commands = await texts(page, "header code");
    assert.ok(commands[0].startsWith("SIMWARDEN_SEED=") && !commands.join().includes("SIMWARDEN_UPDATE"), commands);
    assert.match(await text(page, "header"), /twins first differ in step 1/);
    assert.ok((await labels(page, "#metrics figure:first-child")).includes("twins first differ in step 1"));
    assert.match(await text(page, "#approve code"), /SIMWARDEN_UPDATE/);
    await redraws(page, ".chosen", () => press(page, "input[name=run]", "ArrowDown"));
    const name = await text(page, "label:has(:checked) b");
    assert.ok((await text(page, "#agents .is-chosen figcaption")).endsWith(name));
    await assertChosenIsMarked(page);
    await redraws(page, ".new-head", () => press(page, "input[type=range]", "ArrowRight"));
    const step = await text(page, "output");
    await press(page, "#agents button", "Enter");
    await page.waitForFunction((old) => document.querySelector("output").textContent !== old, {}, step);
    await page.keyboard.press("Enter");
    assert.match((await texts(page, ".compass")).at(-1), /↑ 0%/);

    await press(page, "#chosen button", "Enter");
    await page.waitForFunction(() => document.querySelector("#chosen button").textContent === "Copied");
    await page.focus("[type=search]");
    await page.keyboard.down("Control");
    await page.keyboard.press("v");
    await page.keyboard.up("Control");
    const copied = await page.$eval("[type=search]", (own) => own.value);
    assert.ok(copied.startsWith(`SIMWARDEN_SEED=${name.replace("seed ", "")} cargo test`), copied);

    await page.click("header tbody tr:last-child a");
    assert.equal((await texts(page, "#metrics figcaption b"))[0], await text(page, "header tbody tr:last-child a"));
    await page.reload();
    assert.equal(await chosen(page), 1);
    assert.ok((await text(page, "#agents .is-chosen figcaption")).endsWith(name));
  },
  async films(page) {
    await redraws(page, ".is-chosen .new-head", () => choose(page, 7));
    await choose(page, 8);
    assert.match(await text(page, "#agents .is-chosen"), /Not filmed.*replay.*SIMWARDEN_SEED=/s);
    assert.ok((await paths(page, ".course .fault")).every((d) => d));
  },
  async many(page) {
    const names = await texts(page, "#metrics :is(figcaption, summary) b");
    assert.ok(Array.from({ length: 80 }, (_, index) => `m${index}`).every((name) => names.includes(name)));
    for (const [name, state] of [["m69", /^moved/], ["m72", /^unchanged$/], ["m79", /^identical$/]]) {
      await find(page, name);
      assert.equal((await texts(page, "#metrics figcaption b"))[0], name);
      assert.match((await texts(page, "#metrics figcaption .state"))[0], state);
      assert.ok(await page.$("#metrics figure:first-child .course"));
    }
    await find(page, "m7");
    await press(page, "#metrics select", "End");
    assert.equal(new Set(await texts(page, "#metrics .state")).size, 1);
  },
  years: assertOnYears,
  diff: assertOnYears,
  async gaps(page) {
    const lines = async (name) => (await find(page, name), strokes((await paths(page, ".course .old-line"))[0]));
    assert.deepEqual((await lines("holed")).map((line) => line.length), [20, 21]);
    assert.equal(strokes((await paths(page, ".course .band"))[0]).length, 2);
    assert.deepEqual((await lines("sparse")).map((line) => line.length), [7]);
    const [late] = await lines("late");
    assert.ok(late.at(-1)[0] - late[0][0] > 250, "the steps with values do not fill the plot");
  },
  async spread(page) {
    assert.match((await texts(page, "#metrics h4"))[0], /^Over time: (spread|min|max|mean size)$/);
    const [before, after] = await Promise.all(["old", "new"].map(async (side) =>
      strokes((await paths(page, `.course .${side}-line`))[0]).flat().at(-1)[1]));
    assert.ok(Math.abs(before - after) > 20, "the two sides look the same");
  },
  async relation(page) {
    assert.match(await text(page, ".reasons"), /given/);
    assert.equal((await page.$$(".reasons li:has(.pointer)")).length, (await page.$$(".reasons li")).length);
    assert.ok(await page.$(".reasons svg[aria-label*=against] .old-dot"));
  },
  async sweep(page) {
    assert.equal((await page.$$(".map .region")).length, 1);
    await redraws(page, ".map .ring", () => press(page, "input[name=run]", "ArrowDown"));
    await clickEveryCross(page);
    await assertChosenIsMarked(page);
    await redraws(page, ".map .cross", () => press(page, "#sweep select", "End"));
    assert.match(await text(page, ".slice"), /also needs density/);
    await clickEveryCross(page);
  },
  async grid(page) {
    assert.match(await text(page, ".slice"), /also needs radius/);
    assert.ok((await marksOf(page, ".map .old-dot.faded")).length > 0);
    const [left, top, width, height] = await page.$eval(".map .region", (own) =>
      ["x", "y", "width", "height"].map((name) => Number(own.getAttribute(name))));
    const isInside = ([x, y]) => x > left && x < left + width && y > top && y < top + height;
    assert.deepEqual((await marksOf(page, ".map .old-dot:not(.faded)")).filter(isInside), []);
    assert.equal(new Set((await labels(page, ".map")).filter((label) => label.includes("…"))).size, 3);
    await clickEveryCross(page);
  },
  async namesakes(page) {
    const names = await texts(page, ".runs b");
    assert.deepEqual(names.filter((name) => name.startsWith("seed 1,")), ["seed 1, density=0.25", "seed 1, density=0.75"]);
  },
  async actions(page) {
    assert.ok((await page.$$(".heat title")).length >= 900);
    assert.match(await text(page, "#actions-0"), /ROC curve: area/);
    await choose(page, (await page.$$("input[name=run]")).length - 1);
    await assertChosenIsMarked(page);
  },
  async hostile(page) {
    assert.ok((await page.title()).includes("</script><b>"));
    assert.ok((await text(page, "#metrics")).includes("</script><b>"));
    const parsed = await page.evaluate((xml) => {
      const tree = new DOMParser().parseFromString(xml, "application/xml");
      return [tree.querySelector("parsererror, b"), tree.querySelector("testcase").getAttribute("name")];
    }, readFileSync(join(folder, "hostile.xml"), "utf8"));
    assert.ok(parsed[0] === null && parsed[1].startsWith('</script><b>"&'));
  },
};

/** Returns the milliseconds that the page took to be drawn. */
async function visit(page, name, look, picture) {
  const [url, faults] = [pathToFileURL(join(folder, `${name}.html`)).href, []];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(error.stack));
  const isOwn = (address) => address.startsWith("data:") || address.split("#")[0] === url;
  page.on("request", (request) => isOwn(request.url()) || faults.push(`request: ${request.url()}`));
  await page.goto(url);
  const opened = await page.evaluate(() =>
    new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))));
  assert.deepEqual(faults, []);
  assert.match(await text(page, ".signal"), /GREEN|AMBER|RED/);
  if (screenshots) await page.screenshot({ path: join(screenshots, picture), fullPage: true });
  if (await page.$("summary")) {
    await press(page, "summary", "Enter");
    await page.waitForSelector("details :is(figure, svg)");
  }
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(overflow <= 0, `the page is ${overflow} pixels too wide`);
  if (look !== "dark") await duties[name]?.(page);
  assert.doesNotMatch(await page.$eval("main", (own) => own.innerHTML), /NaN|Infinity|undefined|\[object/);
  assert.deepEqual(faults, []);
  return opened;
}

const names = readdirSync(folder).filter((file) => file.endsWith(".html")).map((file) => file.slice(0, -5));
assert.ok(names.length > 0, `${folder} holds no page`);
for (const [program, { launch, looks }] of Object.entries(browsers)) {
  const browser = await puppeteer.launch(launch());
  try {
    for (const [look, viewport] of Object.entries(looks)) {
      for (const name of names) {
        const page = await browser.newPage();
        await page.setViewport(viewport);
        if (look === "dark") await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
        const outcome = await visit(page, name, look, `${name}-${program}-${look}.png`).then(
          (opened) => `ok, drawn in ${opened.toFixed(0)} ms`,
          (error) => ((process.exitCode = 1), `FAILED: ${error.stack}`),
        );
        console.log(`${name}, ${program}, ${look}: ${outcome}`);
        await page.close();
      }
    }
  } finally {
    await browser.close();
  }
}
