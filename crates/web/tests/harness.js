// A static host, a real Chromium, and the native command to compare with.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join, resolve } from "node:path";
import { after } from "node:test";

import { chromium } from "playwright-core";
import { PNG } from "pngjs";

export const ROOT = resolve(import.meta.dirname, "../../..");
const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
export const PASSGRAPH = process.env.PASSGRAPH ?? join(TARGET, "debug/passgraph");
const SCREENSHOTS = join(TARGET, "screenshots");
/** Only a page that hangs should reach it. */
const PATIENCE = Number(process.env.PASSGRAPH_PATIENCE_MS ?? 300_000);
/** The site is never served from the root, so every test shows that it works under a path. */
const PREFIX = "/some/folder/";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-webgpu-adapter=swiftshader",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
];

const executablePath = process.env.CHROMIUM ?? ["/usr/bin/chromium", "/usr/bin/chromium-browser"].find(existsSync);
const browser = await chromium.launch({ executablePath, args: SOFTWARE_WEBGPU });
export const scratch = mkdtempSync(join(tmpdir(), "passgraph-web-"));
const servers = [];

after(async () => {
  await browser.close();
  for (const server of servers) {
    server.close();
  }
  rmSync(scratch, { recursive: true });
});

/** Serves a folder on this machine, and returns its address. */
export async function serve(folder) {
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://127.0.0.1").pathname);
    const file = join(folder, path.slice(PREFIX.length) || "index.html");
    if (path.startsWith(PREFIX) && existsSync(file)) {
      response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "application/octet-stream" });
      response.end(readFileSync(file));
    } else {
      response.writeHead(404).end();
    }
  });
  servers.push(server);
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  return `http://127.0.0.1:${server.address().port}${PREFIX}`;
}

export const SITE = await serve(join(ROOT, "dist"));

/** Runs the native command in the scratch folder, and returns what it prints. */
export function passgraph(...words) {
  return execFileSync(PASSGRAPH, words, { cwd: scratch, encoding: "utf8", stdio: "pipe" });
}

/** One tab, in a profile of its own. */
export class Visitor {
  errors = [];

  /** `before` runs in the page ahead of its own scripts. The rest are Playwright's options. */
  static async arrive(test, address, { before, ...options } = {}) {
    const visitor = new Visitor();
    const profile = await browser.newContext({ viewport: { width: 960, height: 600 }, ...options });
    test.after(() => profile.close());
    profile.setDefaultTimeout(PATIENCE);
    visitor.page = await profile.newPage();
    visitor.frame = visitor.page.mainFrame();
    visitor.page.on("console", (message) => {
      // Chromium reports what WebGPU refuses as warnings.
      if (["error", "warning"].includes(message.type())) {
        visitor.errors.push(message.text());
      }
    });
    visitor.page.on("pageerror", (error) => visitor.errors.push(error.message));
    if (before) {
      await visitor.page.addInitScript(before);
    }
    await visitor.page.goto(new URL(address, SITE).href);
    return visitor;
  }

  /** Waits until the workbench has dealt with every input and its status passes `isReady`, and returns that. */
  async until(isReady = (status) => status.drawn) {
    const deadline = Date.now() + PATIENCE;
    let status;
    while (Date.now() < deadline) {
      await this.frames(2);
      status = await this.frame.evaluate(() => globalThis.passgraph?.status());
      if (status?.settled && isReady(status)) {
        return status;
      }
      assert.ok(!status?.problem || status.ticks !== null, status?.problem);
      const cover = await this.cover();
      assert.ok(cover === null || cover.startsWith("Loading"), `${cover}\n${this.errors.join("\n")}`);
    }
    assert.fail(`still waiting for ${isReady}, with ${JSON.stringify(status)} and ${this.errors}`);
  }

  async frames(count) {
    for (let frame = 0; frame < count; frame++) {
      await this.frame.evaluate(() => new Promise(globalThis.requestAnimationFrame));
    }
  }

  /** The message that hides the canvas, if there is one. */
  cover() {
    return this.frame.locator("#cover").evaluate((cover) => (cover.hidden ? null : cover.innerText.trim()));
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.frames(3);
    }
  }

  async type(text) {
    await this.page.keyboard.insertText(text);
    await this.frames(3);
  }

  /** Puts a finger down at each point of `from`, moves them to `to`, and lifts them. */
  async swipe(from, to) {
    const touches = await this.page.context().newCDPSession(this.page);
    for (const [type, touchPoints] of [
      ["touchStart", from],
      ["touchMove", to],
      ["touchEnd", []],
    ]) {
      await touches.send("Input.dispatchTouchEvent", { type, touchPoints });
      await this.frames(3);
    }
  }

  async pause() {
    await this.until();
    await this.press("Space");
    return this.until((status) => status.paused);
  }

  /** Opens a file in the editor by a part of its name, or makes it. */
  async edit(file) {
    await this.press("Control+p");
    await this.type(file);
    await this.press("Enter");
  }

  /** Replaces the next match in the editor, and runs the text. */
  async replace(old, replacement) {
    await this.press("Control+f", "Control+a");
    await this.type(old);
    await this.press("Escape");
    await this.type(replacement);
    await this.press("Control+Enter");
  }

  /** Picks a file of the scratch folder with "Open…". */
  async open(file) {
    await this.page.setInputFiles("#files", join(scratch, file));
  }

  /** Keeps what `action` downloads in the scratch folder. */
  async download(file, action) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), action()]);
    await download.saveAs(join(scratch, file));
    return file;
  }

  snapshot(file) {
    return this.download(file, () => this.press("F8"));
  }

  /** Keeps a screenshot for people to look at, and returns how many colours the middle of the page has. */
  async look(name) {
    mkdirSync(SCREENSHOTS, { recursive: true });
    const picture = PNG.sync.read(await this.page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) }));
    const colors = new Set();
    for (let y = Math.floor(0.3 * picture.height); y < 0.8 * picture.height; y++) {
      for (let x = Math.floor(0.45 * picture.width); x < 0.8 * picture.width; x++) {
        colors.add(picture.data.readUInt32LE(4 * (y * picture.width + x)));
      }
    }
    return colors.size;
  }
}
