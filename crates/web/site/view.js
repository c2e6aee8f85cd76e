// The parts of the page around the canvas. Text goes in through `textContent` alone, so none of it becomes markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page lacks #${id}`);
  }
  return found;
}

/** @typedef {{ text: string, href: string }} Link */

/**
 * Covers the canvas with a message.
 * @param {string} title
 * @param {string} text
 * @param {Link} [link]
 */
export function showCover(title, text, link) {
  element("cover-title", HTMLElement).textContent = title;
  element("cover-text", HTMLElement).textContent = text;
  const anchor = element("cover-link", HTMLAnchorElement);
  anchor.hidden = !link;
  anchor.textContent = link?.text ?? "";
  anchor.href = link?.href ?? "";
  element("cover", HTMLElement).hidden = false;
}

export function hideCover() {
  element("cover", HTMLElement).hidden = true;
}

/**
 * Says whether the user confirmed it.
 * @param {string} text
 * @param {{ field?: string, confirm?: string }} [parts] Text to copy, and the label of a button that agrees.
 * @returns {Promise<boolean>}
 */
export function showDialog(text, { field, confirm } = {}) {
  const dialog = element("dialog", HTMLDialogElement);
  const input = element("dialog-field", HTMLInputElement);
  const button = element("dialog-confirm", HTMLButtonElement);
  element("dialog-text", HTMLElement).textContent = text;
  input.hidden = !field;
  input.value = field ?? "";
  button.hidden = !confirm;
  button.textContent = confirm ?? "";
  dialog.returnValue = "";
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

/**
 * @param {Link[]} links
 * @param {string} current The `href` of the one that is open.
 */
export function showPipelines(links, current) {
  const list = element("pipelines", HTMLElement);
  list.replaceChildren();
  for (const { text, href } of links) {
    const anchor = list.appendChild(document.createElement("a"));
    anchor.textContent = text;
    anchor.href = href;
    anchor.ariaCurrent = href === current ? "page" : null;
  }
  list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/**
 * @param {string} name
 * @param {Uint8Array} bytes
 */
export function download(name, bytes) {
  const anchor = document.createElement("a");
  anchor.download = name;
  anchor.href = URL.createObjectURL(new Blob([bytes.slice()]));
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
