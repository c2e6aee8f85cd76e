// The page runs what the native command runs, and gives the same bits.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Visitor, passgraph, scratch } from "./harness.js";

const builtins = passgraph("list").match(/^\w+/gm);

test("it opens on the running colony, and lists every built-in", async (t) => {
  const visitor = await Visitor.arrive(t, "");
  const status = await visitor.until((status) => status.drawn && status.ticks > 0);
  assert.match(status.title, /^Ant/);
  assert.equal(status.paused, false);
  assert.ok((await visitor.look("colony")) > 20);
  const links = await visitor.page.locator("nav a").allInnerTexts();
  assert.deepEqual(
    links,
    builtins.map((name) => name.replaceAll("_", " ")),
  );
  assert.deepEqual(visitor.errors, []);
});

test("every other built-in is a click away, and draws with no error", async (t) => {
  const visitor = await Visitor.arrive(t, "#open=life");
  let { title } = await visitor.until();
  for (const name of builtins.filter((name) => name !== "ant_farm")) {
    await visitor.page.getByRole("link", { name: name.replaceAll("_", " "), exact: true }).click();
    ({ title } = await visitor.until(
      (status) => status.title && status.title !== title && status.drawn && status.ticks > 0,
    ));
    assert.ok((await visitor.look(name)) > 1, name);
    assert.deepEqual(visitor.errors, [], name);
  }
});

for (const [name, start] of [
  ["ant_farm", 'preset: "colony", set: {"world_size": 64}'],
  ["hex_physics", 'set: {"world_size": 64}'],
]) {
  test(`${name} gives the native state after a script, and snapshots go both ways`, async (t) => {
    const events = "Stroke(tick: 3, points: [(10, 12), (40, 20)]), Stroke(tick: 9, points: [(30, 8), (32, 50)])";
    writeFileSync(join(scratch, "play.ron"), `Script(version: 1, ticks: 20, seed: 7, ${start}, events: [${events}])`);
    const run = (...words) => JSON.parse(passgraph("run", name, "--headless", "--json", ...words)).hashes;
    const atEnd = run("--script", "play.ron");
    const later = run("--script", "play.ron", "--ticks", "25", "--save", "native.snapshot");
    const last = run("--script", "play.ron", "--ticks", "27");
    assert.notDeepEqual(atEnd, later);

    const visitor = await Visitor.arrive(t, `#open=${name}`);
    await visitor.pause();
    await visitor.open("play.ron");
    await visitor.until((status) => status.paused && status.ticks === 20);
    await visitor.snapshot("browser.snapshot");
    assert.deepEqual(run("--load", "browser.snapshot", "--ticks", "0"), atEnd);
    assert.deepEqual(run("--load", "browser.snapshot", "--ticks", "5"), later);

    await visitor.open("native.snapshot");
    await visitor.until((status) => status.ticks === 25);
    for (const ticks of [26, 27]) {
      await visitor.press("F10");
      await visitor.until((status) => status.ticks === ticks);
    }
    await visitor.snapshot("continued.snapshot");
    assert.deepEqual(run("--load", "continued.snapshot", "--ticks", "0"), last);
    assert.deepEqual(visitor.errors, []);
  });
}
