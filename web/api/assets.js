// The one way in which the page gets a file of its own site. A name is a path within the built site,
// such as "examples/spacecraft.json". The file lies beside index.html, or inside statewalk.html.
//
// For statewalk.html to work, a module imports others only by a literal relative path or through
// `script`, and no other file uses `import.meta.url` or fetches a file of the site.

/**
 * What statewalk.html's first script leaves here: its files, unpacked on demand.
 * @type {{ has(name: string): boolean, open(name: string): Response, specifier(name: string): string } | undefined}
 */
const packed = Reflect.get(globalThis, "statewalkPacked");

/** Whether this is statewalk.html, which has no site around it. */
export const isSingleFile = () => packed !== undefined;

/** Whether statewalk.html holds this file. */
export const isPacked = (/** @type {string} */ name) => packed?.has(name) ?? false;

let site = import.meta.url;

/** Says which folder holds the site's files, for when a bundler has moved this module away from them. */
export function locateSite(/** @type {string | URL} */ folder) {
  site = new URL(String(folder).replace(/\/?$/, "/"), globalThis.location?.href).href;
}

/** A file's address on a site. Not for statewalk.html. */
export const address = (/** @type {string} */ name) => new URL(name, site).href;

/** @param {string} name */
async function open(name) {
  const response = packed ? packed.open(name) : await fetch(address(name));
  if (!response.ok) throw new Error(`${name} gave status ${response.status}`);
  return response;
}

/** @param {string} name */
export async function bytes(name) {
  return new Uint8Array(await (await open(name)).arrayBuffer());
}

/** @param {string} name */
export async function text(name) {
  return (await open(name)).text();
}

/** As a model's file, named by the path's last part. */
export async function file(/** @type {string} */ name) {
  return new File([await bytes(name)], name.slice(name.lastIndexOf("/") + 1));
}

/**
 * Loads each name once. One that failed is tried again when it is next asked for.
 * @template T
 * @param {(name: string) => Promise<T>} load
 * @returns {(name: string) => Promise<T>}
 */
export function once(load) {
  /** @type {Map<string, Promise<T>>} */
  const started = new Map();
  return (name) => {
    const loading = started.get(name) ?? load(name);
    started.set(name, loading);
    loading.catch(() => started.delete(name));
    return loading;
  };
}

/** A compiled WebAssembly module. */
export const wasm = once(async (name) => WebAssembly.compile(await bytes(name)));

/**
 * The exports of a JavaScript module.
 * @param {string} name
 * @returns {Promise<any>}
 */
export function script(name) {
  return import(packed ? packed.specifier(name) : address(name));
}

/** The exports of a started crate, such as "statewalk-web-app", that wasm-bindgen built for its target `web`. */
export const crate = once(async (name) => {
  const [glue, module] = await Promise.all([script(`${name}.js`), wasm(`${name}_bg.wasm`)]);
  await glue.default({ module_or_path: module });
  return glue;
});

/** An address from which `new Worker` starts these classic scripts, joined. It works wherever the page does. */
export async function workerAddress(/** @type {string[]} */ ...names) {
  const scripts = await Promise.all(names.map(text));
  return URL.createObjectURL(new Blob([scripts.join("\n")], { type: "text/javascript" }));
}
