// Starts the workbench, and connects it to the page.

import { openFiles } from "./files.js";
import { parseAddress } from "./links.js";
import loadModule, { Workbench } from "./passgraph.js";
import { Projects } from "./projects.js";
import { download, element, hideCover, messageOf, showCover, showDialog } from "./view.js";

const SAVE_INTERVAL = 500;
const HOW_TO_GET_WEBGPU = `passgraph runs on the GPU, through WebGPU.

• Use a current Chrome, Edge, Safari or Firefox, with hardware acceleration switched on.
• On Linux, Chrome may need chrome://flags/#enable-unsafe-webgpu and #enable-vulkan, and Firefox dom.webgpu.enabled in about:config.
• The page must come over HTTPS, or from localhost.

passgraph also runs outside a browser, even with no GPU.`;

const canvas = element("canvas", HTMLCanvasElement);
const isEmbedded = new URLSearchParams(location.hash.slice(1)).has("embed");
let isOnScreen = true;
let hasCrashed = false;

/** Waits for the next frame that can be seen. A hidden tab gets none, nor does a picture that is scrolled away. */
async function nextFrame() {
  do {
    await new Promise(requestAnimationFrame);
  } while (document.hidden || !isOnScreen);
}

/** The names of the site's own pipelines. */
async function siteNames() {
  const response = await fetch("pipelines/names.txt", { cache: "no-cache" });
  if (!response.ok) {
    throw new Error(`the server answered ${response.status} for the list of pipelines`);
  }
  return (await response.text()).split(/\r?\n/).filter((name) => name !== "");
}

/**
 * A handler that shows its failure in a dialog.
 * @param {() => unknown} action
 */
function reporting(action) {
  return async () => {
    try {
      await action();
    } catch (error) {
      await showDialog(messageOf(error));
    }
    canvas.focus();
  };
}

/** @param {unknown} error */
function showCrash(error) {
  if (hasCrashed) {
    return;
  }
  hasCrashed = true;
  const fields = new URLSearchParams(location.hash.slice(1));
  fields.set("original", "");
  const text = `${messageOf(error)}\n\nYour edits have been kept. Load the page again to go on with them.`;
  showCover("passgraph has stopped", text, { text: "Open it without my edits", href: `#${fields}` });
}

/** @param {Projects} projects */
async function followAddress(projects) {
  try {
    await projects.open(parseAddress(location.hash));
    hideCover();
    if (!isEmbedded) {
      canvas.focus();
    }
  } catch (error) {
    showCover("This link cannot be opened", messageOf(error), { text: "Go to the start", href: "#" });
    await projects.showList();
  }
}

/**
 * @param {Workbench} workbench
 * @param {Projects} projects
 */
function connectHeader(workbench, projects) {
  const picker = element("files", HTMLInputElement);
  element("header", HTMLElement).hidden = false;
  element("share", HTMLElement).onclick = reporting(() => projects.share());
  element("download", HTMLElement).onclick = reporting(() => projects.download());
  element("revert", HTMLElement).onclick = reporting(() => projects.revert());
  element("upload", HTMLElement).onclick = () => picker.click();
  picker.onchange = reporting(() => {
    const files = [...(picker.files ?? [])];
    picker.value = "";
    return openFiles(files, workbench);
  });
  // These listen on the way down, so that the canvas does not take the files.
  for (const type of /** @type {const} */ (["dragover", "drop"])) {
    const listener = (/** @type {DragEvent} */ event) => {
      event.preventDefault();
      event.stopPropagation();
      const files = [...(event.dataTransfer?.files ?? [])];
      if (type === "drop") {
        reporting(() => openFiles(files, workbench))();
      }
    };
    addEventListener(type, listener, { capture: true });
  }
  const save = () => hasCrashed || projects.save();
  setInterval(save, SAVE_INTERVAL);
  addEventListener("pagehide", save);
}

async function start() {
  if (!("gpu" in navigator) || !(await navigator.gpu.requestAdapter())) {
    showCover("This browser has no WebGPU", HOW_TO_GET_WEBGPU);
    return;
  }
  const [names] = await Promise.all([siteNames(), loadModule()]);
  const workbench = await Workbench.create(isEmbedded, download);
  const projects = new Projects(workbench, names);
  if (!isEmbedded) {
    connectHeader(workbench, projects);
  }
  new IntersectionObserver((changes) => {
    isOnScreen = changes[changes.length - 1].isIntersecting;
  }).observe(canvas);
  addEventListener("hashchange", () => {
    const changesLayout = new URLSearchParams(location.hash.slice(1)).has("embed") !== isEmbedded;
    if (hasCrashed || changesLayout) {
      location.reload();
    } else {
      followAddress(projects);
    }
  });
  // A page that embeds this one can read how the run stands.
  Object.assign(window, { passgraph: { status: () => JSON.parse(workbench.status()) } });
  await followAddress(projects);
  await workbench.run(canvas, nextFrame);
}

// Where a browser imitates a phone, this size ignores the pixel ratio. Without it, as in Safari, eframe uses the ratio.
Reflect.deleteProperty(ResizeObserverEntry.prototype, "devicePixelContentBoxSize");

// eframe hears of each touch twice. This event would reach it as a mouse's press, and paint before a second finger lands.
addEventListener("pointerdown", (event) => event.pointerType === "touch" && event.stopPropagation(), { capture: true });

// A panic in the module, or a stack that overflows, arrives as one of these.
addEventListener("error", (event) => event.error && showCrash(event.error));
start().catch(showCrash);
