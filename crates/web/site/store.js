// What this browser keeps: each project's changes, and the projects that were dropped in.

/** Sites under other paths of one host share its storage. */
const SITE = `passgraph ${new URL(".", location.href).pathname}`;

/**
 * A short name for some contents.
 * @param {Uint8Array | string} contents
 */
export async function digest(contents) {
  const bytes = typeof contents === "string" ? new TextEncoder().encode(contents) : contents.slice();
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, 8);
  return Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {string} key */
export function loadChanges(key) {
  return localStorage.getItem(`${SITE} ${key}`);
}

/**
 * It is synchronous, so it also works while the page is being closed.
 * @param {string} key
 * @param {string | null} changes
 */
export function saveChanges(key, changes) {
  if (changes === null) {
    localStorage.removeItem(`${SITE} ${key}`);
  } else {
    localStorage.setItem(`${SITE} ${key}`, changes);
  }
}

/** @param {string} key */
function requestFor(key) {
  return `mine?${new URLSearchParams({ key })}`;
}

/**
 * Returns its key.
 * @param {string} name
 * @param {Uint8Array} archive
 */
export async function keepProject(name, archive) {
  const key = `${await digest(archive)}-${name}`;
  const cache = await caches.open(SITE);
  await cache.put(requestFor(key), new Response(archive.slice()));
  return key;
}

/** @param {string} key */
export async function loadProject(key) {
  const response = await caches.match(requestFor(key), { cacheName: SITE });
  if (!response) {
    throw new Error("that project was dropped into another browser; Share makes a link that carries it");
  }
  return new Uint8Array(await response.arrayBuffer());
}

/** @param {string} key */
export async function forgetProject(key) {
  const cache = await caches.open(SITE);
  await cache.delete(requestFor(key));
}

export async function listProjects() {
  const cache = await caches.open(SITE);
  const keys = (await cache.keys()).map((request) => new URL(request.url).searchParams.get("key") ?? "");
  return keys.map((key) => ({ key, name: key.slice(key.indexOf("-") + 1) }));
}
