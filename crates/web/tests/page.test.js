// What the page does in a browser that is small, hidden, broken, or someone else's page.

import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT, Visitor, passgraph, scratch, serve } from "./harness.js";

const PHONE = { viewport: { width: 390, height: 760 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };
const alive = (status) => parseInt(status.overlay[0]);

test("with no WebGPU, it says so and what to do", async (t) => {
  const visitor = await Visitor.arrive(t, "", { before: () => delete globalThis.Navigator.prototype.gpu });
  await visitor.page.getByText("This browser has no WebGPU").waitFor();
  assert.match(await visitor.cover(), /Use a current Chrome/);
  await visitor.look("no WebGPU");
  assert.deepEqual(visitor.errors, []);
});

test("a lost device is replaced, and the run goes on from its last snapshot", async (t) => {
  const keepDevices = () => {
    const request = globalThis.GPUAdapter.prototype.requestDevice;
    globalThis.GPUAdapter.prototype.requestDevice = async function (descriptor) {
      globalThis.latestDevice = await request.call(this, descriptor);
      return globalThis.latestDevice;
    };
  };
  const visitor = await Visitor.arrive(t, "#open=life", { before: keepDevices });
  await visitor.until((status) => status.ticks > 20);
  await visitor.page.evaluate(() => globalThis.latestDevice.destroy());
  const back = await visitor.until((status) => status.notices.join().includes("on a new device"));
  assert.ok(back.paused);
  await visitor.press("Space");
  await visitor.until((status) => status.drawn && status.ticks > back.ticks + 2);
  assert.ok((await visitor.look("new device")) > 1);
});

test("a hidden tab rests", async (t) => {
  const visitor = await Visitor.arrive(t, "#open=life");
  await visitor.until((status) => status.ticks > 0);
  const setHidden = (value) => Object.defineProperty(globalThis.document, "hidden", { value, configurable: true });
  await visitor.page.evaluate(setHidden, true);
  // The frame that was under way may still end.
  await visitor.frames(60);
  const resting = await visitor.until();
  await visitor.frames(30);
  assert.equal((await visitor.until()).ticks, resting.ticks);
  await visitor.page.evaluate(setHidden, false);
  await visitor.until((status) => status.ticks > resting.ticks);
});

test("on a phone a finger paints, and undo and rewind go back", async (t) => {
  writeFileSync(join(scratch, "empty.ron"), 'Script(version: 1, ticks: 1, set: {"density": 0})');
  const visitor = await Visitor.arrive(t, "#open=life", PHONE);
  await visitor.pause();
  await visitor.look("phone");
  assert.equal(await visitor.page.getAttribute("#canvas", "width"), "780");
  await visitor.open("empty.ron");
  await visitor.until((status) => status.paused && status.ticks === 1 && alive(status) === 0);
  await visitor.swipe([{ x: 100, y: 400 }], [{ x: 300, y: 450 }]);
  await visitor.press("F10");
  await visitor.until((status) => status.ticks === 2 && alive(status) > 20);
  await visitor.look("phone painted");
  await visitor.press("Control+z");
  await visitor.until((status) => status.ticks === 1 && alive(status) === 0);
  await visitor.press("F7");
  await visitor.until((status) => status.ticks === 0);
  assert.deepEqual(visitor.errors, []);
});

test("two fingers paint nothing", async (t) => {
  writeFileSync(join(scratch, "empty.ron"), 'Script(version: 1, ticks: 1, set: {"density": 0})');
  const visitor = await Visitor.arrive(t, "#open=life", PHONE);
  await visitor.pause();
  await visitor.open("empty.ron");
  await visitor.until((status) => status.paused && status.ticks === 1 && alive(status) === 0);
  const apart = (gap) => [195 - gap, 195 + gap].map((x) => ({ x, y: 420 }));
  await visitor.swipe(apart(40), apart(120));
  await visitor.press("F10");
  await visitor.until((status) => status.ticks === 2);
  await visitor.frames(30);
  assert.equal(alive(await visitor.until()), 0);
});

test("a site of one's own pipeline can be embedded without the panels, and leaves the keyboard alone", async (t) => {
  const site = join(scratch, "site");
  cpSync(join(ROOT, "dist"), site, { recursive: true });
  passgraph("new", "mine", "--from", "gray_scott");
  passgraph("pack", "mine", "site/pipelines/my spots.zip");
  writeFileSync(join(site, "pipelines/names.txt"), "my spots\n");
  const page =
    '<link rel="icon" href="icon.svg"><h1>An article</h1><input autofocus><iframe src="./#embed" width="900" height="480"></iframe>';
  writeFileSync(join(site, "article.html"), page);
  const visitor = await Visitor.arrive(t, `${await serve(site)}article.html`);
  visitor.frame = visitor.page.frames()[1];
  assert.match((await visitor.until((status) => status.drawn && status.ticks > 0)).title, /Gray/);
  assert.equal(await visitor.frame.locator("#header").isVisible(), false);
  assert.ok((await visitor.look("embedded")) > 1);
  await visitor.page.keyboard.type("a note");
  assert.equal(await visitor.page.inputValue("body > input"), "a note");
  await visitor.page.click("iframe");
  await visitor.pause();
  assert.deepEqual(visitor.errors, []);
});
