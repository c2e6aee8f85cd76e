// Edits: what they keep, and how they travel.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync } from "node:zlib";

import { SITE, Visitor, passgraph, scratch } from "./harness.js";

const hasReloaded = (status) => !status.problem && status.notices.some((text) => text.startsWith("reloaded"));
const overlaySays = (text) => (status) => status.overlay.join().includes(text);
const hashesOf = (pipeline, snapshot) =>
  JSON.parse(passgraph("run", pipeline, "--headless", "--json", "--ticks", "0", "--load", snapshot)).hashes;

test("a shader is broken and mended, and a material is added, with the state kept", async (t) => {
  writeFileSync(join(scratch, "small.ron"), 'Script(version: 1, ticks: 6, set: {"world_size": 64})');
  const visitor = await Visitor.arrive(t, "#open=hex_physics");
  await visitor.pause();
  await visitor.open("small.ron");
  await visitor.until((status) => status.paused && status.ticks === 6);
  await visitor.snapshot("before.snapshot");

  await visitor.edit("forces.wgsl");
  await visitor.replace("@compute", "@oops @compute");
  assert.match((await visitor.until((status) => status.problem)).problem, /forces\.wgsl:\d+/);
  await visitor.look("broken shader");
  await visitor.replace("@oops ", "/* mended */");
  await visitor.until(hasReloaded);

  await visitor.edit("../materials/hex_physics/types/mine.ron");
  await visitor.type('[(name: "candy", like: "sand")]');
  await visitor.press("Control+Enter");
  const status = await visitor.until((status) => Object.values(status.rows).flat().includes("candy"));
  assert.equal(status.ticks, 6);
  await visitor.snapshot("after.snapshot");
  assert.deepEqual(hashesOf("hex_physics", "after.snapshot"), hashesOf("hex_physics", "before.snapshot"));
  assert.deepEqual(visitor.errors, []);
});

test("an edit outlasts the page, and travels as a link and as an archive", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const author = await Visitor.arrive(t, "#open=life");
  await author.pause();
  await author.edit("life.ron");
  await author.replace("} alive", `} ${markup}`);
  await author.until(overlaySays(markup));
  await author.page.reload();
  await author.until(overlaySays(markup));

  await author.page.click("#share");
  await author.page.waitForSelector("#dialog[open]");
  const link = await author.page.inputValue("#dialog-field");
  await author.page.click("#dialog-close");
  await author.download("life.zip", () => author.page.click("#download"));
  await author.page.click("#revert");
  await author.page.click("#dialog-confirm");
  await author.until(overlaySays("alive"));
  await author.page.close();

  const reader = await Visitor.arrive(t, link);
  await reader.until(overlaySays(markup));
  await reader.page.close();

  execFileSync("python3", ["-m", "zipfile", "-e", "life.zip", "unpacked"], { cwd: scratch });
  assert.equal(JSON.parse(passgraph("run", "unpacked/life", "--headless", "--json", "--ticks", "3")).ticks, 3);
  const receiver = await Visitor.arrive(t, "#open=heat");
  await receiver.until();
  await receiver.open("life.zip");
  await receiver.until(overlaySays(markup));
  assert.equal(await receiver.page.locator("img").count(), 0);
  assert.deepEqual([author.errors, reader.errors, receiver.errors].flat(), []);
});

test("the original opens without the kept edits, which are dropped only if the user says so", async (t) => {
  const visitor = await Visitor.arrive(t, "#open=life");
  const go = (hash) => visitor.page.evaluate((hash) => (globalThis.location.hash = hash), hash);
  const rename = async (word) => {
    await visitor.edit("life.ron");
    await visitor.replace("} alive", `} ${word}`);
    await visitor.until(overlaySays(word));
  };
  await visitor.pause();
  await rename("first");
  await go("open=life&original");
  await visitor.page.click("#dialog-close");
  await visitor.until(overlaySays("alive"));
  await rename("second");
  await go("open=life");
  await visitor.until(overlaySays("first"));
  await go("open=life&original");
  await visitor.page.click("#dialog-confirm");
  await visitor.until(overlaySays("alive"));
  await visitor.page.goto("about:blank");
  await visitor.page.goto(`${SITE}#open=life`);
  await visitor.until(overlaySays("alive"));
});

test("a project with a name that is taken is numbered, and a stray file is named", async (t) => {
  passgraph("pack", "life", "life.zip");
  writeFileSync(join(scratch, "notes.txt"), "some notes");
  const visitor = await Visitor.arrive(t, "#open=life");
  await visitor.pause();
  await visitor.open("life.zip");
  await visitor.page.getByRole("link", { name: "life (2)" }).waitFor();
  await visitor.open("notes.txt");
  await visitor.page.locator("#dialog-text", { hasText: 'cannot open "notes.txt"' }).waitFor();
});

test("a bad link says what is wrong, as text", async (t) => {
  const packed = (contents) => deflateSync(contents).toString("base64url");
  const visitor = await Visitor.arrive(t, "#open=life");
  await visitor.until();
  for (const [fragment, cause] of [
    ["open=<b>bold</b>", "<b>bold</b>"],
    ["open=life&changes=AAAA", "damaged"],
    [`open=life&changes=${packed(Buffer.alloc(17 << 20, " "))}`, "limit of 16 MiB"],
    [`open=life&changes=${packed(JSON.stringify({ edits: { "../../outside.wgsl": "" } }))}`, "outside.wgsl"],
  ]) {
    await visitor.page.evaluate((hash) => (globalThis.location.hash = hash), fragment);
    await visitor.page.locator("#cover-text", { hasText: cause }).waitFor();
  }
  assert.equal(await visitor.page.locator("b").count(), 0);
});
