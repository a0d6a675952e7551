// Packs a built site into one HTML file that makes no request. web/api/assets.js reads from it.

import path from "node:path/posix";
import { gzipSync } from "node:zlib";
import { init, parse } from "es-module-lexer";

/** The single file downloads nothing, so it has no use for a lighter worker. */
const LEFT_OUT = /^statewalk-web-light/;
/** Modules in Blobs have no folder, so they import each other by this prefix and an import map. */
const PREFIX = "statewalk/";

/**
 * @param {Map<string, Buffer>} site
 * @returns {Promise<string>}
 */
export async function singleFile(site) {
  await init();
  const read = (/** @type {string} */ name) => {
    const content = site.get(path.normalize(name));
    if (!content) throw new Error(`the site has no ${name}`);
    return content;
  };
  const picture = (/** @type {string} */ name) => {
    if (!name.endsWith(".svg")) throw new Error(`${name} cannot be put in a style sheet: only SVG can`);
    return `data:image/svg+xml;base64,${read(name).toString("base64")}`;
  };
  const content = (/** @type {string} */ name) => {
    const beside = (/** @type {string} */ other) => path.join(path.dirname(name), other);
    if (name.endsWith(".js")) return relinked(read(name).toString(), beside);
    if (!name.endsWith(".css")) return read(name);
    return read(name).toString().replace(/url\("?([\w./-]+)"?\)/g, (_, other) => `url("${picture(beside(other))}")`);
  };

  /** @type {string[]} */
  const entries = [];
  const page = read("index.html")
    .toString()
    .replace(/<link [^>]*>/g, (link) => {
      const [, name = ""] = link.match(/href="([^"]*)"/) ?? [];
      if (link.includes('rel="stylesheet"')) return `<style>${content(name)}</style>`;
      return link.includes('rel="icon"') ? `<link rel="icon" href="${picture(name)}">` : "";
    })
    .replace(/<script [^>]*src="([^"]*)"[^>]*><\/script>/g, (_, name) => (entries.push(path.normalize(name)), ""));
  const kept = [...site.keys()].filter((name) => !LEFT_OUT.test(name));
  const files = Object.fromEntries(kept.map((name) => [name, gzipSync(content(name), { level: 9 }).toString("base64")]));
  const script = `<script>(${unpack})(${JSON.stringify(files)}, ${JSON.stringify(entries)}, "${PREFIX}");</script>`;
  return page.replace("</body>", () => `${script}\n</body>`);
}

/**
 * @param {string} source
 * @param {(name: string) => string} beside
 */
function relinked(source, beside) {
  const relative = parse(source)[0].filter(({ specifier }) => specifier?.startsWith("."));
  return relative.reduceRight((text, { specifier, start, end }) => {
    const written = text.slice(start, end).replace(specifier, () => PREFIX + beside(specifier));
    return text.slice(0, start) + written + text.slice(end);
  }, source);
}

/**
 * The single file's one script.
 * @param {Record<string, string>} files Compressed, in base 64.
 * @param {string[]} entries
 * @param {string} prefix
 */
async function unpack(files, entries, prefix) {
  const has = (/** @type {string} */ name) => Object.hasOwn(files, name);
  const open = (/** @type {string} */ name) => {
    if (!has(name)) return new Response(null, { status: 404 });
    const binary = atob(files[name]);
    const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
    return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip")));
  };
  const specifier = (/** @type {string} */ name) => prefix + name;
  Object.assign(globalThis, { statewalkPacked: { has, open, specifier } });

  /** @type {Record<string, string>} */
  const imports = {};
  for (const name of Object.keys(files).filter((name) => name.endsWith(".js"))) {
    imports[specifier(name)] = URL.createObjectURL(new Blob([await open(name).arrayBuffer()], { type: "text/javascript" }));
  }
  document.head.append(Object.assign(document.createElement("script"), { type: "importmap", textContent: JSON.stringify({ imports }) }));
  for (const name of entries) await import(specifier(name));
}
