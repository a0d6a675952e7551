// Adds statewalk.html and the npm tarball to the built site in dist/.

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { singleFile } from "./single-file.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const names = readFileSync("dist/files.txt", "utf8").trim().split("\n");

/** @param {string} stage An empty folder. */
function packForNpm(stage) {
  const run = (/** @type {string} */ command, /** @type {string[]} */ ...words) => execFileSync(command, words, { stdio: "inherit" });
  cpSync("web/package", stage, { recursive: true });
  for (const name of [...names, "files.txt", "service-worker.js"]) cpSync(path.join("dist", name), path.join(stage, "site", name));
  for (const folder of ["site", "types"]) cpSync("web/api/protocol.d.ts", path.join(stage, folder, "protocol.d.ts"));
  cpSync("docs/packages.md", path.join(stage, "README.md"));
  const [, version] = readFileSync("Cargo.toml", "utf8").match(/^version = "(.*)"/m) ?? [];
  const manifest = JSON.parse(readFileSync("web/package/package.json", "utf8"));
  writeFileSync(path.join(stage, "package.json"), JSON.stringify({ ...manifest, version }, null, 2));

  const types = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--outDir", path.join(stage, "types")];
  run("npx", "tsc", "--project", "web/api", ...types);
  // Node's part is checked here, since only here does it lie beside the site.
  const checks = ["--strict", "--checkJs", "--noEmit", "--skipLibCheck", "--module", "nodenext", "--target", "es2023", "--types", "node"];
  run("npx", "tsc", ...checks, ...["node.js", "serve.js", "thread.js"].map((name) => path.join(stage, name)));
  run("npm", "pack", "--loglevel=warn", "--pack-destination", "dist", stage);
}

writeFileSync("dist/statewalk.html", await singleFile(new Map(names.map((name) => [name, readFileSync(path.join("dist", name))]))));
const stage = mkdtempSync(path.join(tmpdir(), "statewalk-package-"));
try {
  packForNpm(stage);
} finally {
  rmSync(stage, { recursive: true });
}
