// Which project is open, and keeping, sharing and dropping its changes.

import { MOST_LINK_LETTERS, fragmentOf, pack, unpack } from "./links.js";
import { Project, builtins } from "./passgraph.js";
import * as store from "./store.js";
import { download, messageOf, showDialog, showPipelines } from "./view.js";

/** @import { Address } from "./links.js" */
/** @import { Workbench } from "./passgraph.js" */

/** What a site of the built-ins opens on. */
const FRONT_DOOR = { name: "ant_farm", preset: "colony" };
const ASK_OF_KEPT_EDITS = `This opens without the edits that this browser has kept.

If you close this message they stay, and nothing that you change now is kept. If you drop them, it is.`;

/**
 * @typedef {object} Opened
 * @property {Address} address
 * @property {Project} project
 * @property {string | null} name If the site has it, so that a link need not carry its files.
 * @property {string | null} key What its changes are kept under, unless they are not kept.
 * @property {string} saved The changes as they were last kept.
 */

export class Projects {
  /** @type {Opened | null} */
  #opened = null;
  #hasWarnedOfStorage = false;

  /**
   * @param {Workbench} workbench
   * @param {string[]} siteNames The site's own pipelines. With none, it has the built-ins.
   */
  constructor(workbench, siteNames) {
    this.workbench = workbench;
    this.siteNames = siteNames;
    this.names = siteNames.length > 0 ? siteNames : builtins();
  }

  /** @param {Address} address */
  async open(address) {
    const isOwn = address.mine !== null || address.archive !== null;
    const name = isOwn ? null : (address.open ?? this.siteNames[0] ?? FRONT_DOOR.name);
    const project = await this.#load(address, name);
    const linked = address.changes === null ? null : new TextDecoder().decode(await unpack(address.changes));
    // A link has a place of its own, so that opening one never overwrites the user's edits to the same pipeline.
    const origin = name ?? address.mine ?? "";
    const carried = `${address.archive ?? ""}${address.changes ?? ""}`;
    let key = address.embed ? null : `${origin} ${carried && (await store.digest(carried))}`;
    this.save();
    if (address.original && key !== null && this.#stored(key) !== null) {
      if (await showDialog(ASK_OF_KEPT_EDITS, { confirm: "Drop them" })) {
        store.saveChanges(key, null);
      } else {
        key = null;
      }
    }
    const changes = (key === null ? null : this.#stored(key)) ?? linked;
    const isFrontDoor = this.siteNames.length === 0 && name === FRONT_DOOR.name;
    const usual = isFrontDoor ? JSON.stringify({ preset: FRONT_DOOR.preset }) : null;
    this.workbench.open(project, changes ?? usual, address.preset);
    this.#opened?.project.free();
    this.#opened = { address, project, name, key, saved: this.workbench.changes() };
    document.title = `${project.name()} - passgraph`;
    await this.showList();
  }

  /**
   * @param {Address} address
   * @param {string | null} name
   */
  async #load(address, name) {
    if (name === null) {
      return Project.fromArchive(
        await (address.archive ? unpack(address.archive) : store.loadProject(address.mine ?? "")),
      );
    }
    if (this.siteNames.length === 0) {
      return Project.builtin(name);
    }
    if (!this.siteNames.includes(name)) {
      throw new Error(`this site has no pipeline "${name}"`);
    }
    // The site may have been built again since the last visit.
    const response = await fetch(`pipelines/${encodeURIComponent(name)}.zip`, { cache: "no-cache" });
    if (!response.ok) {
      throw new Error(`the server answered ${response.status} for "${name}"`);
    }
    return Project.fromArchive(new Uint8Array(await response.arrayBuffer()));
  }

  async showList() {
    const links = this.names.map((name) => ({ text: name.replaceAll("_", " "), href: fragmentOf({ open: name }) }));
    // A browser that keeps nothing has no projects either.
    for (const { key, name } of await store.listProjects().catch(() => [])) {
      let text = name;
      for (let copy = 2; links.some((link) => link.text === text); copy++) {
        text = `${name} (${copy})`;
      }
      links.push({ text, href: fragmentOf({ mine: key }) });
    }
    const { name, address } = this.#opened ?? {};
    const current = fragmentOf(name ? { open: name } : { mine: address?.mine ?? "" });
    showPipelines(links, address?.changes ? "" : current);
  }

  /** @param {string} key */
  #stored(key) {
    try {
      return store.loadChanges(key);
    } catch {
      // Storage is switched off. The first edit says so.
      return null;
    }
  }

  /** Keeps the changes, if there are new ones. */
  save() {
    const opened = this.#opened;
    const changes = opened?.key ? this.workbench.changes() : null;
    if (!opened?.key || changes === null || changes === opened.saved) {
      return;
    }
    opened.saved = changes;
    try {
      store.saveChanges(opened.key, changes);
      this.#dropFromAddress(["original", "preset"]);
    } catch (error) {
      if (!this.#hasWarnedOfStorage) {
        this.#hasWarnedOfStorage = true;
        showDialog(`This browser cannot keep your edits, so Download them before you leave.\n\n${messageOf(error)}`);
      }
    }
  }

  /**
   * These would win over the kept changes when the page is loaded again.
   * @param {string[]} names
   */
  #dropFromAddress(names) {
    const fields = new URLSearchParams(location.hash.slice(1));
    if (names.some((name) => fields.has(name))) {
      for (const name of names) {
        fields.delete(name);
      }
      history.replaceState(null, "", `#${fields}`);
    }
  }

  async share() {
    if (!this.#opened) {
      return;
    }
    const { name, project } = this.#opened;
    const changes = await pack(this.workbench.changes());
    const fragment = fragmentOf(name ? { open: name, changes } : { archive: await pack(project.archive()), changes });
    if (fragment.length > MOST_LINK_LETTERS) {
      throw new Error(`the link would be longer than the limit of ${MOST_LINK_LETTERS} letters, so Download it`);
    }
    const link = new URL(fragment, location.href).href;
    const isCopied = await navigator.clipboard.writeText(link).then(
      () => true,
      () => false,
    );
    const text = "This link carries your edits and values. The running world is not in it: F8 saves that.";
    await showDialog(isCopied ? `${text}\n\nIt has been copied.` : text, { field: link });
  }

  download() {
    if (this.#opened) {
      download(`${this.#opened.project.name()}.zip`, this.workbench.archive());
    }
  }

  async revert() {
    const opened = this.#opened;
    if (!opened) {
      return;
    }
    const { mine } = opened.address;
    const isUnchanged = opened.key !== null && this.#stored(opened.key) === null;
    if (mine !== null && isUnchanged) {
      if (await showDialog("This project has no changes. Remove it from this browser?", { confirm: "Remove it" })) {
        await store.forgetProject(mine);
        location.hash = "";
      }
    } else if (await showDialog("Drop your edits and values, and start again?", { confirm: "Drop them" })) {
      if (opened.key !== null) {
        store.saveChanges(opened.key, null);
      }
      opened.key = null;
      await this.open(opened.address);
    }
  }
}
