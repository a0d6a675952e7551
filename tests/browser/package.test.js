// The npm tarball, installed outside the checkout.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { buildSync } from "esbuild";
import { deploy } from "./deployment.js";
import { Site, example, root } from "./harness.js";

const folder = mkdtempSync(path.join(tmpdir(), "statewalk-"));
const run = (command, ...words) => execFileSync(command, words, { cwd: folder, encoding: "utf8", timeout: 120_000 });
const write = (name, text) => writeFileSync(path.join(folder, name), text);
let site;

before(async () => {
  site = await Site.start();
  write("package.json", '{ "type": "module" }');
  const tarball = readdirSync(path.join(root, "dist")).find((name) => name.endsWith(".tgz"));
  run("npm", "install", "--offline", "--no-audit", "--no-fund", path.join(root, "dist", tarball));
});
after(() => (rmSync(folder, { recursive: true }), site.stop()));

test("in Node it checks the Spacecraft, refuses bad input, stops when told, and lets the process end", () => {
  write("check.js", `
    import { readFileSync } from "node:fs";
    import { Refusal, verify } from "statewalk";
    const files = [new File([readFileSync(process.argv[2])], "spacecraft.json")];
    let progress = 0;
    const { results } = await verify({ files, onProgress: () => progress++ });
    const refusal = await verify({ files: [new File(["hello"], "a.txt")] }).catch((error) => error instanceof Refusal && error.message);
    const stop = new AbortController();
    const stopped = await verify({ files, properties: ["always spacecraft.battery <= 100"], signal: (stop.abort(), stop.signal) }).then(({ results }) => results[0].verdict, (error) => error.name);
    console.log(JSON.stringify({ verdict: results[0].verdict, progress, refusal, stopped }));`);
  const { verdict, progress, refusal, stopped } = JSON.parse(run("node", "check.js", example("spacecraft.json")));
  assert.equal(verdict, "violated");
  assert.ok(progress > 0);
  assert.match(refusal, /a\.txt/);
  assert.match(stopped, /^(unknown|Crash)$/);
});

test("its types accept a right call and reject a wrong one", () => {
  write("use.ts", `
    import { verify, type Report } from "statewalk";
    import "statewalk/element";
    const report: Report = await verify({ files: [], system: "A", properties: ["never B"], onProgress: ({ states }) => states.toFixed() });
    document.createElement("statewalk-verifier").addEventListener("statewalk-report", ({ detail }) => detail.source?.commit ?? report);
    // @ts-expect-error
    await verify({ files: [], semantics: "quantum" });`);
  const words = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2023", "use.ts"];
  const { stdout, status } = spawnSync(path.join(root, "node_modules/.bin/tsc"), words, { cwd: folder, encoding: "utf8" });
  assert.deepEqual([stdout, status], ["", 0]);
});

test("its command serves the site, which a bundled page can use too", async (t) => {
  const server = spawn(path.join(folder, "node_modules/.bin/statewalk"), ["--port", "0"]);
  t.after(() => server.kill());
  const [address] = String(await once(server.stdout, "data")).match(/http:\/\/127\.0\.0\.1:\d+\//);
  assert.equal((await fetch(`${address}..%2Fpackage.json`)).status, 404);
  const page = await site.open("blank.html");
  await page.goto(`${address}?model=examples/spacecraft.json`);
  await page.waitForSelector('[data-verdict="violated"]:not([data-check])');

  write("app.js", `
    import { fetchFile, locateSite, verify } from "statewalk";
    locateSite("${address}");
    document.title = (await verify({ files: [await fetchFile("${address}examples/spacecraft.json")] })).results[0].verdict;`);
  const [{ text }] = buildSync({ entryPoints: [path.join(folder, "app.js")], bundle: true, format: "esm", write: false }).outputFiles;
  const host = await deploy({ files: { "/index.html": '<script type="module" src="app.js"></script>', "/app.js": text } });
  t.after(host.stop);
  await page.goto(host.origin);
  await page.waitForFunction(() => document.title === "violated");
});
