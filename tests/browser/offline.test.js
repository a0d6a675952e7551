// The page without a network, and what a first verdict has to download.

import assert from "node:assert/strict";
import { copyFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { deploy } from "./deployment.js";
import { Site, example, root } from "./harness.js";

const VIOLATED = '[data-verdict="violated"]:not([data-check])';
let site;
before(async () => (site = await Site.start()));
after(() => site.stop());

test("statewalk.html, alone in a folder, checks and draws with no request", async (t) => {
  const folder = mkdtempSync(path.join(tmpdir(), "statewalk-"));
  t.after(() => rmSync(folder, { recursive: true }));
  copyFileSync(path.join(root, "dist/statewalk.html"), path.join(folder, "statewalk.html"));
  const address = pathToFileURL(path.join(folder, "statewalk.html")).href;
  const page = await site.open("blank.html");
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.goto(address);
  await page.locator(".examples a").first().click();
  await page.waitForSelector(VIOLATED);
  await page.waitForSelector("svg.drawing [data-key]");
  await page.setInputFiles("#open", example("lessons/crossroads.sysml"));
  await page.getByRole("button", { name: "Text", exact: true }).click();
  await page.waitForSelector(".cm-editor");
  assert.deepEqual(requested.filter((url) => !/^(blob|data):/.test(url) && !url.startsWith(address)), []);
  assert.deepEqual(page.errors, []);
  await page.close();
});

test("after one visit, the page has a valid manifest and works with its server gone", async (t) => {
  const home = await deploy();
  t.after(home.stop);
  const page = await site.open("blank.html", { serviceWorkers: "allow" });
  await page.goto(home.url);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  const { errors, data } = await (await page.context().newCDPSession(page)).send("Page.getAppManifest");
  assert.deepEqual([errors, JSON.parse(data).display], [[], "standalone"]);
  home.stop();
  await page.goto(`${home.url}?model=examples/lessons/crossroads.sysml`);
  await page.waitForSelector(VIOLATED);
  await page.close();
});

test("the light worker hands over what it cannot do", async () => {
  const files = [{ name: "crossroads.json", mimeType: "text/plain", buffer: readFileSync(example("lessons/crossroads.sysml")) }];
  const workers = () => [...site.served.keys()].filter((name) => name.endsWith(".wasm"));
  site.served.clear();
  await site.check([example("spacecraft.json")]);
  assert.deepEqual(workers(), ["statewalk-web-light_bg.wasm"]);
  assert.equal((await site.check(files)).results[0].verdict, "violated");
  assert.deepEqual(workers(), ["statewalk-web-light_bg.wasm", "statewalk-web-worker_bg.wasm"]);
});

test("the first example, embedded, needs at most 1 MB with gzip", async (t) => {
  site.served.clear();
  const page = await site.open("embed.html#model=examples/spacecraft.json");
  await page.waitForSelector(`${VIOLATED} .conclusion`);
  const { brotli, gzip } = site.compressedBytes();
  t.diagnostic(`download: ${brotli} bytes with Brotli, ${gzip} with gzip`);
  await page.close();
  assert.ok(gzip <= 1_000_000, `${gzip} bytes`);
});
