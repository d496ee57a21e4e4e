// Run by TestPageInChromium, which starts the daemon. The tests share one page, in order.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { CHROMIUM, PAGE, BACKSTAGE, FILES, MARKUP } = process.env;
const browser = await chromium.launch({ executablePath: CHROMIUM });
after(() => browser.close());
let faults = [];

async function open(url, options = { viewport: { width: 1400, height: 860 } }) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(30_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => request.url().includes(url) || faults.push(`fetched ${request.url()}`));
  await page.addInitScript(() => {
    // Listens in on whatever reaches the speakers.
    const connect = AudioNode.prototype.connect;
    AudioNode.prototype.connect = function (to, ...rest) {
      if (to instanceof AudioDestinationNode) connect.call(this, (window.meter = new AnalyserNode(this.context)));
      return connect.call(this, to, ...rest);
    };
    window.level = () => {
      const samples = new Float32Array(2048);
      window.meter?.getFloatTimeDomainData(samples);
      return Math.max(...samples.map(Math.abs));
    };
  });
  await page.goto(url);
  await page.waitForSelector(".legend span");
  return page;
}

const page = await open(PAGE);
const atlas = await (await fetch(`${PAGE}map`)).json();
const backstage = (path) => fetch(`${BACKSTAGE}/${path}`);
const shows = (selector, text, on = page) => on.locator(selector).filter({ hasText: text }).first().waitFor({ state: "attached" });
const click = (name, on = page) => on.getByRole("button", { name, exact: true }).first().click();

async function until(what, done) {
  for (const begun = Date.now(); !(await done()); await new Promise((resolve) => setTimeout(resolve, 20))) {
    assert.ok(Date.now() - begun < 30_000, `waited in vain until ${what}`);
  }
}

const sounds = (on = page) => until("it sounds", () => on.evaluate(() => window.level() > 0.02));
const silent = () => until("it is silent", () => page.evaluate(() => window.level() < 0.001));
const setting = (name, value) =>
  until(`${name} is ${value}`, async () => (await (await fetch(`${PAGE}continuo/set/${name}?VALUE`)).json()).VALUE[0] === value);
const picture = (on = page) => on.evaluate(() => [...document.querySelectorAll(".map canvas")].map((canvas) => canvas.toDataURL()).join());

/** Returns where a chord is on the screen, in the 2-D view. */
async function whereIs(chord, on = page) {
  const box = await on.getByRole("application").boundingBox();
  const radius = Math.min(box.width, box.height) / 2 - 18;
  return [box.x + box.width / 2 + chord.flat[0] * radius, box.y + box.height / 2 - chord.flat[1] * radius];
}
const chordOf = (...keys) => atlas.chords.find((chord) => `${chord.keys}` === `${keys}`);

afterEach(async () => {
  assert.deepEqual(faults, []);
  assert.equal(await page.evaluate(() => window.injected), undefined);
  faults = [];
});

test("the demo is heard, named and followed by likely chords", async () => {
  await shows("#doing", "no notes have arrived");
  await click("Play a demo");
  await sounds();
  await shows("#chord", /^C$/);
  await shows("#next button", /\d%/);
  await click("Stop the demo");
  await shows("#demo", "Play a demo");
  await click("Answer");
  await page.waitForSelector("#piano .it");
  await page.keyboard.press("Escape");
  await click("suggest");
  await silent();
});

test("letters, pads, suggestions and the screen's keys play, and losing focus lets go", async () => {
  for (const letter of "sfh") await page.keyboard.down(letter);
  await shows("#chord", /^Dm$/);
  await page.evaluate(() => dispatchEvent(new Event("blur")));
  await page.waitForSelector("#piano .you", { state: "detached" });
  for (const letter of "sfh") await page.keyboard.up(letter);
  await page.keyboard.press("6", { delay: 150 });
  await shows("#chord", /^Am$/);
  const suggested = await page.locator("#next b").first().textContent();
  await page.locator("#next button").first().click({ delay: 150 });
  await shows("#chord", new RegExp(`^${suggested}$`));
  await page.locator('[data-pitch="61"]').hover();
  await page.mouse.down();
  await page.waitForSelector('[data-pitch="61"].you');
  await click("Sound on");
  await page.mouse.up();
  await page.keyboard.down("1");
  await shows("#chord", /^C$/);
  await silent();
  await page.keyboard.up("1");
  await click("Sound off");
});

test("the map names, plays and redraws chords, and dragging the path sets the transform", async () => {
  await page.selectOption("#set-keep", "none");
  await page.mouse.move(...(await whereIs(chordOf(50, 54, 57))));
  await shows(".caption", /^D.*: /);
  await page.mouse.down();
  await page.mouse.up();
  await shows("#pairs li:first-child .you", /^D/);
  await page.mouse.down();
  await page.mouse.move(...(await whereIs(atlas.landmarks.find((chord) => chord.name === "Bm"))), { steps: 3 });
  await shows(".caption", /moves to Bm$/);
  await page.mouse.up();
  await setting("transform", "vector");
  await setting("mode", "reharmonise");
  await page.waitForSelector("#pairs li:first-child .it");
  const seen = new Set([await picture()]);
  for (const change of [() => click("3-D"), () => click("Fifths"), () => page.getByLabel("Colour by").selectOption("Minor third")]) {
    await change();
    await until("the map is redrawn", async () => seen.size < seen.add(await picture()).size);
  }
  await click("2-D");
});

test("a chord's relatives are the ones that a musician means", async () => {
  const relatives = await page.evaluate(async ([chord, atlas]) => {
    const { relativesOf } = await import("./relatives.js");
    return Object.fromEntries(relativesOf(chord, atlas).map((group) => [group.name, group.chords]));
  }, [chordOf(48, 52, 55), atlas]);
  const names = (group) => [...new Set(relatives[group].map((chord) => chord.name))].sort();
  assert.deepEqual(names("inversions"), ["C/E", "C/G"]);
  assert.ok(relatives.octaves.some((chord) => `${chord.keys}` === "60,64,67"));
  assert.deepEqual(["parallel", "relative", "dominant"].map((group) => names(group).filter((name) => /^[A-G]m?$/.test(name))), [["Cm"], ["Am"], ["G"]]);
});

test("every setting has a control that follows the daemon, by keyboard alone", async () => {
  const listed = Object.keys((await (await fetch(`${PAGE}continuo/set`)).json()).CONTENTS);
  assert.deepEqual((await page.locator(".setting label").allTextContents()).sort(), listed.sort());
  await page.focus("#set-adventure");
  await page.keyboard.press("End");
  await setting("adventure", 1);
  await page.keyboard.press("Tab");
  await page.keyboard.type("seven\n");
  await shows("#toast", "adventure");
  assert.equal(await page.getByLabel("adventure, typed").inputValue(), "1");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await shows("#doing", "learning adventure");
  for (const value of [64, 0]) await backstage(`midi/176/21/${value}`);
  await shows("#learn-adventure", "cc 21");
  await until("the slider follows the knob", async () => (await page.inputValue("#set-adventure")) === "0");
  await page.selectOption("#preset", "noir");
  await until("the chain is shown", async () => (await page.getByLabel("transform, typed").inputValue()) === "darken+enrich");
  await page.getByRole("application").focus();
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("Shift+Enter");
  await setting("transform", "vector");
});

test("a dropped file is drawn, heard and downloaded, and names stay text", async () => {
  const drop = (bytes) => page.evaluate(([bytes, name]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, [[...bytes], `${MARKUP}.mid`]);
  await page.selectOption("#preset", "noir");
  await drop([1, 2, 3]);
  await shows("#toast", MARKUP);
  const song = await readFile(`${FILES}/song.mid`);
  await drop(song);
  for (const place of ["#file-name", "#file-tracks"]) await shows(place, MARKUP);
  await shows("#facts dd", "<img src=x");
  await click("reharmonised");
  await shows('#versions [aria-pressed="true"]', "reharmonised");
  await sounds();
  await click("Stop");
  for (const name of ["Download", "Save the take"]) {
    const [download] = await Promise.all([page.waitForEvent("download"), click(name)]);
    const saved = await readFile(await download.path());
    assert.ok(saved.toString("latin1").startsWith("MThd") && !saved.equals(song));
  }
  assert.equal(await page.locator('img[src="x"]').count(), 0);
});

test("it falls silent when the daemon goes, and reconnects by itself", async () => {
  await backstage("midi/144/60/100");
  await page.waitForSelector("#piano .you, #piano .it");
  await backstage("down");
  await shows("#link", "not answering");
  await page.waitForSelector("#piano .you, #piano .it", { state: "detached" });
  await backstage("midi/128/60/0");
  await backstage("up");
  await shows("#link", "Connected");
  await click("suggest");
  await setting("mode", "suggest");
});

test("it fits a tablet and plays by touch", async () => {
  const tablet = await open(PAGE, { viewport: { width: 768, height: 1024 }, hasTouch: true, isMobile: true });
  assert.equal(await tablet.evaluate(() => document.documentElement.scrollWidth), 768);
  const { x, y } = await tablet.locator("#pads button").nth(2).boundingBox();
  const touch = await tablet.context().newCDPSession(tablet);
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: x + 20, y: y + 20 }] });
  await shows("#chord", /^Em$/, tablet);
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await tablet.waitForSelector("#piano .you", { state: "detached" });
  await tablet.close();
});

test("the map's file works on its own", async () => {
  const sheet = await open(pathToFileURL(`${FILES}/map.html`).href);
  assert.equal(await sheet.textContent("h1"), MARKUP);
  await shows("p", /returns; length/, sheet);
  await sheet.mouse.click(...(await whereIs(chordOf(50, 54, 57), sheet)));
  await shows(".caption", /^D.*: /, sheet);
  await sounds(sheet);
});
