#!/usr/bin/env node
// `npx statewalk`: serves the built site on this machine alone.

import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { parseArgs } from "node:util";

const USAGE = `Usage: npx statewalk [--port PORT] [--allow-origin ORIGIN]...

Serves the Statewalk page on 127.0.0.1. Models are checked in the browser.

  --port PORT            8080 unless given; 0 takes any free one
  --allow-origin ORIGIN  lets pages of this origin, such as http://localhost:8888, exchange messages with embed.html`;

/** @type {Record<string, string>} */
const TYPES = { ".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".json": "application/json", ".svg": "image/svg+xml", ".wasm": "application/wasm" };

/** @returns {never} */
function fail(/** @type {string} */ message) {
  console.error(message);
  process.exit(2);
}

function options() {
  try {
    const { values } = parseArgs({
      options: { port: { type: "string", default: "8080" }, "allow-origin": { type: "string", multiple: true }, help: { type: "boolean", short: "h" } },
    });
    if (!/^\d+$/.test(values.port) || Number(values.port) > 65535) throw new Error(`${values.port} is not a port.`);
    const allowedOrigins = values["allow-origin"] ?? [];
    const odd = allowedOrigins.find((origin) => !/^https?:\/\/[^*]+$/.test(origin) || !URL.canParse(origin));
    if (odd !== undefined) throw new Error(`${odd} is not one origin, such as http://localhost:8888.`);
    return { port: Number(values.port), allowedOrigins, help: values.help };
  } catch (error) {
    return fail(`${/** @type {Error} */ (error).message}\n\n${USAGE}`);
  }
}

const { port, allowedOrigins, help } = options();
const site = new URL("site/", import.meta.url);
/** Only these are served, so no path can lead out of the site. */
const names = new Set([...readFileSync(new URL("files.txt", site), "utf8").trim().split("\n"), "service-worker.js"]);

const server = createServer(async (request, response) => {
  const name = (request.url ?? "/").split("?")[0].slice(1) || "index.html";
  const body = name === "config.json" ? JSON.stringify({ allowedOrigins }) : names.has(name) && (await readFile(new URL(name, site)).catch(() => null));
  if (!body) return void response.writeHead(404).end("Not found");
  // Everything here is public, and a sandboxed frame can load nothing without CORS.
  const headers = { "content-type": TYPES[extname(name)] ?? "text/plain", "cache-control": "no-cache", "access-control-allow-origin": "*" };
  response.writeHead(200, headers).end(body);
});
server.on("error", (/** @type {NodeJS.ErrnoException} */ error) => {
  fail(error.code === "EADDRINUSE" ? `Port ${port} is in use. Choose another with --port.` : error.message);
});
if (help) console.log(USAGE);
else {
  server.listen(port, "127.0.0.1", () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
    console.log(`Statewalk is at http://127.0.0.1:${port}/ (Ctrl+C stops it)`);
  });
}
