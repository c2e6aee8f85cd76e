// Files that are dropped on the page or picked: a project, a snapshot or a script.

import { fragmentOf } from "./links.js";
import { Project } from "./passgraph.js";
import { keepProject } from "./store.js";
import { messageOf } from "./view.js";

/** @import { Workbench } from "./passgraph.js" */

/** Nothing larger is read into memory. The limits of each kind of file are lower. */
const MOST_BYTES = 1 << 30;

/**
 * @param {File[]} files
 * @param {Workbench} workbench
 */
export async function openFiles(files, workbench) {
  if (files.reduce((total, file) => total + file.size, 0) > MOST_BYTES) {
    throw new Error("that is more than the limit of 1 GiB");
  }
  const contents = await Promise.all(files.map(read));
  const names = files.map((file) => file.name);
  const only = files.length === 1 ? names[0].toLowerCase() : null;
  if (only?.endsWith(".zip")) {
    await openProject(Project.fromArchive(contents[0]));
  } else if (only?.endsWith(".ron") && /^\s*Script\s*\(/m.test(await files[0].text())) {
    workbench.playScript(contents[0]);
  } else if (only !== null && !/\.(ron|wgsl)$/.test(only)) {
    loadSnapshot(names[0], contents[0], workbench);
  } else if (files.length > 0) {
    await openProject(Project.fromFiles(names, contents));
  }
}

/**
 * @param {string} name
 * @param {Uint8Array} bytes
 * @param {Workbench} workbench
 */
function loadSnapshot(name, bytes, workbench) {
  try {
    workbench.loadSnapshot(name, bytes);
  } catch (cause) {
    const kinds = "This page opens a zip file, a pipeline's files together, a snapshot or a script.";
    throw new Error(`cannot open "${name}": ${messageOf(cause)}\n\n${kinds}`, { cause });
  }
}

/** @param {File} file */
async function read(file) {
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch (cause) {
    throw new Error(`cannot read "${file.name}". If it is a folder, make a zip file of it`, { cause });
  }
}

/** @param {Project} project */
async function openProject(project) {
  location.hash = fragmentOf({ mine: await keepProject(project.name(), project.archive()) });
}
