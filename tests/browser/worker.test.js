// The JavaScript API and the real worker, without the page.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Site } from "./harness.js";
import { lastValue, sketch } from "./user.js";

const door = [sketch("door")];
const endless = [sketch("endless")];
let site;

before(async () => (site = await Site.start()));
after(() => site.stop());

test("one verifier validates, checks, simulates and exports, and outlives a refusal", async () => {
  const [overview, refusal, validation, report, trace, promela] = await site.withFiles(door, async ({ api, files }) => {
    const verifier = new api.Verifier(files);
    return [
      await verifier.overview(),
      await verifier.check({ properties: ["never Ajr"] }).catch((error) => error.name),
      await verifier.validate(),
      await verifier.check({ properties: ["never Jammed"] }),
      await verifier.simulate({}, "Open\nClose\nOpen"),
      await verifier.export({}, "promela"),
    ];
  });
  assert.match(overview.obviousSystem, /House$/);
  assert.equal(refusal, "Refusal");
  assert.deepEqual(validation.results, []);
  assert.equal(report.results[0].verdict, "holds");
  assert.equal(lastValue(trace, "openings"), 2);
  assert.match(promela, /proctype/);
});

test("more jobs than workers all get their own answer", async () => {
  const verdicts = await site.withFiles(door, async ({ api, files }) => {
    const verifier = new api.Verifier(files);
    const reports = await Promise.all([0, 1, 2, 3, 4, 5].map((n) => verifier.check({ properties: [`reachable openings == ${n}`] })));
    return reports.map((report) => report.results[0].verdict);
  });
  assert.deepEqual(verdicts, ["holds", "holds", "holds", "holds", "violated", "violated"]);
});

test("results come as they are decided, and a cancelled check keeps them", async () => {
  const report = await site.withFiles(endless, ({ api, files }) => {
    const stop = new AbortController();
    const onReport = (report) => report.results.length > 0 && stop.abort();
    return api.verify({ files, properties: ["reachable a == 4", "never a + b + c == 1001"], signal: stop.signal, onReport, timeLimitSeconds: 20 });
  });
  assert.deepEqual(report.results.map((result) => result.verdict), ["holds", "unknown"]);
  assert.match(report.results[1].reason, /cancel|stop/i);
});

test("a time limit gives unknown", async () => {
  const { results } = await site.check(endless, { properties: ["never a + b + c == 1001"], timeLimitSeconds: 0.2 });
  assert.equal(results[0].verdict, "unknown");
  assert.match(results[0].reason, /time/);
});

test("a request that a browser cannot serve is refused", async () => {
  await assert.rejects(site.check(door, { memoryLimitMegabytes: 8000 }), /at most 3072 MB/);
  await assert.rejects(site.check(door, { semantics: "quantum" }), /quantum/);
});

test("the same worker runs in a sandboxed frame, from bytes handed to it", async () => {
  const verdict = await site.withFiles(door, async ({ files }) => {
    const get = async (name) => (await fetch(name)).arrayBuffer();
    const parts = await Promise.all(["assets.js", "verifier.js", "statewalk-web-worker_bg.wasm", "statewalk-web-worker.js", "worker-loop.js"].map(get));
    const inFrame = async ({ data: { parts, files } }) => {
      const [assets, api, wasm, glue, loop] = parts;
      const text = (bytes) => new TextDecoder().decode(bytes);
      const module = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
      const { Verifier } = await import(module(text(api).replaceAll("./assets.js", module(text(assets)))));
      const runtime = { module: await WebAssembly.compile(wasm), spawn: () => new Worker(URL.createObjectURL(new Blob([glue, loop]))) };
      const checking = new Verifier(files, async () => runtime).check({ properties: ["never Ajar"] });
      parent.postMessage(await checking.then((report) => report.results[0].verdict, String), "*");
    };
    const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", srcdoc: `<script>onmessage = ${inFrame}</script>` });
    frame.onload = () => frame.contentWindow.postMessage({ parts, files }, "*");
    document.body.append(frame);
    return new Promise((resolve) => addEventListener("message", (event) => resolve(event.data)));
  });
  assert.equal(verdict, "violated");
});
