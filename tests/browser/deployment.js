// dist/ as a deployment serves it: under /statewalk/, beside pages of its own, with its own settings and headers.

import { readFile } from "node:fs/promises";
import path from "node:path";
import { TYPES, root } from "./harness.js";
import { listen } from "./mms.js";

/** `files` are further files by path, as text or as data for JSON. Tests may change them later. */
export async function deploy({ config, files = {}, headers = {} } = {}) {
  if (config) files["/statewalk/config.json"] = config;
  const server = await listen(async ({ path: name }, response) => {
    if (name.endsWith("/")) name += "index.html";
    const given = files[name];
    const built = () => name.startsWith("/statewalk/") && readFile(path.join(root, "dist", name.slice("/statewalk/".length))).catch(() => null);
    const body = given === undefined ? await built() : typeof given === "string" ? given : JSON.stringify(given);
    if (!body) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": TYPES[path.extname(name)] ?? "text/plain", ...headers }).end(body);
  });
  return { ...server, files, url: `${server.origin}/statewalk/` };
}

/** A page with one frame, which keeps what the frame says in `heard`. */
export const hostPage = (address, attributes = "") =>
  `<!doctype html><script>heard = []; onmessage = ({ data }) => heard.push(data)</script>
   <iframe width="700" height="200" ${attributes} src="${address}"></iframe>`;

export const PROPERTY_VERDICT = "details[data-verdict]:not([data-check])";
export const verdictIn = (scope) => scope.locator(PROPERTY_VERDICT).first().getAttribute("data-verdict");

export async function signIn(scope, password = "secret") {
  await scope.getByLabel("User name").first().fill("reader");
  await scope.getByLabel("Password").first().fill(password);
  await scope.getByLabel("Password").first().press("Enter");
}
