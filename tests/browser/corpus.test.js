// Real models in Chromium, when the corpus lies beside the checkout.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { Site, corpus, needsCorpus } from "./harness.js";
import { drag, drawn, drop, lastValue, verdictOf } from "./user.js";

/** Far more than any of these needs, so that a slow search fails its test and does not hang the suite. */
const timeLimitSeconds = 120;

let site;
before(async () => (site = await Site.start()));
after(() => site.stop());

test("TMT1-4, dropped on the page, have traces of 5, 8, 9 and 10 states", needsCorpus, async (t) => {
  const page = await site.open();
  const release = await drag(page, ["TMT.gsm", "TMT1.gpm", "TMT2.gpm", "TMT3.gpm", "TMT4.gpm"].map((name) => corpus(`gamma/tmt/${name}`)));
  const own = '[data-verdict="holds"]:not([data-check])';
  const start = await page.evaluate(() => performance.now());
  await release();
  const end = await page.waitForFunction((own) => document.querySelectorAll(own).length === 4 && performance.now(), own);
  t.diagnostic(`from the drop to four verdicts: ${Math.round((await end.jsonValue()) - start)} ms`);
  const positions = [];
  for (const entry of await page.locator(`${own} .entry`).all()) {
    await entry.click();
    positions.push(await page.textContent("#position"));
  }
  assert.deepEqual(positions, [5, 8, 9, 10].map((states) => `step ${states - 1} of ${states - 1}`));
  assert.ok((await drawn(page)).includes("Broad_Band_Phasing_1um_3"));
  await page.close();
});

describe("every row of gamma/expected.tsv", needsCorpus, () => {
  const lines = readFileSync(corpus("gamma/expected.tsv"), "utf8").trim().split("\n").slice(1);
  const rows = lines.map((line) => line.split("\t")).map(([model, question, expected]) => ({ model, question, expected }));
  const path = (name) => corpus(`gamma/${name}`);
  const property = (question) =>
    question.replace(/^EF/, "reachable").replace(/^AG (\d+) <= (\w+) <= (\d+)$/, "always $2 >= $1 && $2 <= $3");

  function compare(result, expected) {
    assert.equal(result.verdict, expected === "unreachable" ? "violated" : "holds", result.reason);
    const cycles = result.trace?.steps.length - 1;
    const [, exactly] = /shortest trace (\d+)/.exec(expected) ?? [];
    const [, atMost] = /within (\d+)/.exec(expected) ?? [];
    if (exactly) assert.deepEqual([cycles, result.trace.shortest], [Number(exactly), true]);
    if (atMost) assert.ok(cycles <= Number(atMost), `${cycles} cycles`);
    for (const [, name, value] of (expected.split("ends with")[1] ?? "").matchAll(/(\w+) (\d+)/g)) {
      assert.equal(lastValue(result.trace, name), Number(value));
    }
  }

  /** The model's own property, without waiting for the built-in checks. */
  const ownProperty = (files) =>
    site.withFiles(files, async ({ api, files }) => {
      const [stop, isOwn] = [new AbortController(), (result) => !result.check];
      const onReport = (report) => report.results.some(isOwn) && stop.abort();
      return (await api.verify({ files, signal: stop.signal, onReport })).results.find(isOwn);
    });

  // One worker for each model answers all the typed properties.
  const typed = (row) => /^(EF|AG) /.test(row.question);
  const reports = new Map();
  async function typedResult(row) {
    const siblings = rows.filter((other) => other.model === row.model && typed(other));
    const properties = siblings.map((other) => property(other.question));
    if (!reports.has(row.model)) reports.set(row.model, site.check([path(row.model)], { properties, timeLimitSeconds }));
    return (await reports.get(row.model)).results.find((result) => result.name === property(row.question));
  }

  for (const row of rows) {
    test(`${row.model}: ${row.question}`, async () => {
      const [, propertyFile] = /^(\S+\.gpm):/.exec(row.question) ?? [];
      if (propertyFile) return compare(await ownProperty([path(row.model), path(propertyFile)]), row.expected);
      if (typed(row)) return compare(await typedResult(row), row.expected);
      assert.match(row.question, /^number of reachable states/);
      const { results } = await site.check([path(row.model)], { properties: ["always battery <= 100"], noReduce: true, timeLimitSeconds });
      assert.deepEqual([results[0].verdict, results[0].states], ["holds", Number(row.expected)]);
    });
  }
});

for (const [name, signal, last] of [["Simple", "EV1", "S2"], ["Simple_Composite", "Ev1", "S12"]]) {
  test(`Cameo's ${name} gets its verdicts and diagram`, needsCorpus, async () => {
    const page = await site.open();
    await drop(page, [corpus(`sysml1/stars/${name}/${name}.xml`)]);
    assert.equal(await verdictOf(page, "never S1 && S2"), "holds");
    assert.equal(await verdictOf(page, `reachable ${last}`), "holds");
    const text = await drawn(page);
    assert.ok(text.includes(signal) && text.includes(last), text.join("\n"));
    await page.close();
  });
}

describe("the Cookbook's spacecraft, as Cameo saved it", needsCorpus, () => {
  const mdzip = [corpus("sysml1/cookbook/SimulatingBehaviorSimpleSC.mdzip")];

  test("runs low on battery in the page, with Start and Shut Down as its inputs", async () => {
    const page = await site.open();
    await drop(page, mdzip);
    await page.waitForSelector("#system");
    await page.selectOption("#system", await page.locator("#system option", { hasText: /^Mission\b/ }).first().getAttribute("value"));
    assert.equal(await verdictOf(page, "never battery < 40"), "violated");
    assert.match(await page.textContent("#step .values"), /battery[^a-z]*39/);
    assert.deepEqual((await page.locator("#environment .tick").allTextContents()).sort(), ["Shut Down", "Start"]);
    await page.close();
  });

  test("keeps its battery within bounds", async (t) => {
    const { results } = await site.check(mdzip, { system: "Mission", timeLimitSeconds, properties: ["always battery >= 39 && battery <= 100"] });
    assert.equal(results[0].verdict, "holds", results[0].reason);
    t.diagnostic(`${results[0].states} states, ${results[0].memoryBytes} bytes, ${results[0].seconds} s`);
  });

  for (const [inputs, times] of [[undefined, [31, 50]], [[], [61, 80]]]) {
    test(`runs low after ${times[0]} s and has sent all after ${times[1]} s, ${inputs ? "without" : "with"} inputs`, async () => {
      const { results } = await site.check(mdzip, { system: "Mission", timeLimitSeconds, inputs, properties: ["earliest battery < 40", "earliest data <= 0"] });
      assert.deepEqual(results.map((result) => result.value), times);
    });
  }
});
