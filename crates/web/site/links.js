// What a link's fragment says. A fragment never goes to the server.

/** Chrome refuses an address of twice this length. */
export const MOST_LINK_LETTERS = 1_000_000;
export const MOST_UNPACKED_BYTES = 16 << 20;

/**
 * @typedef {object} Address
 * @property {string | null} open The name of a built-in, or of one of the site's pipelines.
 * @property {string | null} mine The key of a project that was dropped into this browser.
 * @property {string | null} archive A whole project, packed.
 * @property {string | null} changes Edits and values, packed.
 * @property {string | null} preset
 * @property {boolean} embed Whether to show the picture alone.
 * @property {boolean} original Whether to pass over the changes that this browser has kept.
 */

/**
 * @param {string} fragment
 * @returns {Address}
 */
export function parseAddress(fragment) {
  if (fragment.length > MOST_LINK_LETTERS) {
    throw new Error(`the link is longer than the limit of ${MOST_LINK_LETTERS} letters`);
  }
  const fields = new URLSearchParams(fragment.replace(/^#/, ""));
  const known = ["open", "mine", "archive", "changes", "preset", "embed", "original"];
  for (const name of fields.keys()) {
    if (!known.includes(name)) {
      throw new Error(`the link has "${name}", where it can have ${known.join(", ")}`);
    }
  }
  return {
    open: fields.get("open"),
    mine: fields.get("mine"),
    archive: fields.get("archive"),
    changes: fields.get("changes"),
    preset: fields.get("preset"),
    embed: fields.has("embed"),
    original: fields.has("original"),
  };
}

/** @param {Record<string, string>} fields */
export function fragmentOf(fields) {
  return `#${new URLSearchParams(fields)}`;
}

/**
 * Compresses bytes, and writes them in the letters that a link can hold.
 * @param {Uint8Array | string} contents
 */
export async function pack(contents) {
  const blob = new Blob([typeof contents === "string" ? contents : contents.slice()]);
  const bytes = await new Response(blob.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const letters = Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte));
  return btoa(letters.join("")).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * The reverse of `pack`. It gives up as soon as the limit is passed.
 * @param {string} text
 */
export async function unpack(text) {
  let length = 0;
  const limit = new TransformStream({
    transform(chunk, controller) {
      length += chunk.length;
      if (length > MOST_UNPACKED_BYTES) {
        throw new RangeError();
      }
      controller.enqueue(chunk);
    },
  });
  try {
    const bytes = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
    return new Uint8Array(await new Response(stream).arrayBuffer());
  } catch (cause) {
    const tooLarge = `the link unpacks to more than the limit of ${MOST_UNPACKED_BYTES >> 20} MiB`;
    throw new Error(length > MOST_UNPACKED_BYTES ? tooLarge : "the link is damaged, or has been cut short", { cause });
  }
}
