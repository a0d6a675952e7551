// Serves dist/ on loopback and drives it in Chromium. Build the site first: `make site`.
//
//   const site = await Site.start();
//   const report = await site.check(["model.json"], { properties: ["never a.B"], noReduce: true });
//   await site.stop();

import { accessSync, constants, existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const corpusFolder = path.join(root, "../shared/corpus");

export const corpus = (file) => path.join(corpusFolder, file);
export const example = (file) => path.join(root, "static/examples", file);

/** Options for a test that needs the corpus. */
export const needsCorpus = { skip: !existsSync(corpusFolder) && "there is no corpus beside the checkout" };

/** Not the root, so that every test also shows that the page works under a sub-path. */
const BASE = "/some/sub-path/";
export const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** A browser: the one that an environment variable names, or else the usual one. */
export function findProgram(variable, usualName) {
  const name = process.env[variable] ?? usualName;
  for (const folder of process.env.PATH.split(path.delimiter)) {
    try {
      accessSync(path.resolve(folder, name), constants.X_OK);
      return path.resolve(folder, name);
    } catch {
      // It is not in this folder.
    }
  }
  throw new Error(`${name} is not on PATH. Install it, or set ${variable} to its path.`);
}

export class Site {
  /** The files of dist/ that were served, by name. */
  served = new Map();

  static async start() {
    const site = new Site();
    site.server = createServer((request, response) => site.#respond(request, response));
    await new Promise((resolve) => site.server.listen(0, "127.0.0.1", resolve));
    site.url = `http://127.0.0.1:${site.server.address().port}${BASE}`;
    site.browser = await chromium.launch({ executablePath: findProgram("CHROMIUM", "chromium"), args: ["--disable-gpu", "--disable-quic"] });
    return site;
  }

  async #respond(request, response) {
    const { pathname } = new URL(request.url, this.url);
    const name = pathname.slice(BASE.length) || "index.html";
    if (name === "blank.html") {
      response.writeHead(200, { "content-type": "text/html" }).end('<input type="file" multiple>');
      return;
    }
    const body = pathname.startsWith(BASE) && (await readFile(path.join(root, "dist", name)).catch(() => null));
    if (!body) {
      response.writeHead(404).end();
      return;
    }
    this.served.set(name, body);
    response.writeHead(200, { "content-type": TYPES[path.extname(name)] ?? "application/octet-stream" }).end(body);
  }

  /** What all that was served comes to under each compression that static hosts use. */
  compressedBytes() {
    const total = (compress) => [...this.served.values()].reduce((sum, body) => sum + compress(body).length, 0);
    return { brotli: total(brotliCompressSync), gzip: total(gzipSync) };
  }

  /** A page of its own at an address within the site. `page.errors` collects its uncaught errors. */
  async open(address = "", options = {}) {
    const page = await this.browser.newPage({ viewport: { width: 1400, height: 900 }, serviceWorkers: "block", ...options });
    page.errors = [];
    page.on("pageerror", (error) => page.errors.push(error.message));
    page.setDefaultTimeout(120_000);
    await page.goto(this.url + address);
    return page;
  }

  /**
   * Runs `action({ api, files }, argument)` in a blank page, where `api` is web/api/verifier.js.
   * Files are all paths, or all `{ name, mimeType, buffer }`.
   */
  async withFiles(files, action, argument) {
    const page = await this.open("blank.html");
    try {
      await page.setInputFiles("input", files);
      const given = await page.evaluateHandle(async () => ({
        api: await import("./verifier.js"),
        files: [...document.querySelector("input").files],
      }));
      return await given.evaluate(action, argument);
    } finally {
      await page.close();
    }
  }

  /** The `Report` for a `Request`, from a new worker. A refusal is thrown. */
  check(files, request = {}) {
    return this.withFiles(files, ({ api, files }, request) => api.verify({ files, ...request }), request);
  }

  async stop() {
    await this.browser.close();
    this.server.closeAllConnections();
    this.server.close();
  }
}
