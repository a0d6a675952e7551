// The page, used as a newcomer would use it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { button, drawn, drop, file, settled, sharedSite, sketch, tabTo, type, verdictOf } from "./user.js";

const NEVER_ODD = "never a + b + c == 1001";
const door = sketch("door");
const endless = sketch("endless");
const shared = sharedSite();
let page;

async function openWith(model, options) {
  page = await shared.open("", options);
  await drop(page, [model]);
  await page.waitForSelector("#checks");
}

/** A link whose model the test serves. */
async function follow(model, query) {
  page = await shared.open("blank.html");
  await page.route(`**/${model.name}`, (route) => route.fulfill({ body: model.buffer }));
  await page.goto(`${shared.site.url}?${new URLSearchParams([["model", model.name], ...query])}`);
}

const position = () => page.textContent("#position");

test("the first example shows its fault at one click, within 1 MB of Brotli and from this site alone", async (t) => {
  page = await shared.open("blank.html");
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  shared.site.served.clear();
  // The state diagram follows the verdict, which must not wait for it.
  await page.route("**/statewalk-web-drawing*", () => {});
  await page.goto(shared.site.url);
  await page.locator(".examples a").first().click();
  await page.waitForSelector('[data-verdict="violated"]:not([data-check])');
  await page.waitForSelector("#diagram");
  assert.match(await page.textContent("#step .values"), /battery[^a-z]*79/);
  const text = await drawn(page);
  for (const word of ["environment", "station", "spacecraft", "At the last step"]) assert.ok(text.includes(word), word);
  assert.ok(text.some((line) => /^repeated \d+ times/.test(line)), text.join("\n"));
  assert.deepEqual(requested.filter((url) => !url.replace(/^blob:/, "").startsWith(new URL(shared.site.url).origin)), []);
  const { brotli, gzip } = shared.site.compressedBytes();
  t.diagnostic(`download: ${brotli} bytes with Brotli, ${gzip} with gzip`);
  assert.ok(brotli <= 1_000_000, `${brotli} bytes`);
});

for (const reading of ["uml", "lockstep"]) {
  for (const [name, verdict] of [["spacecraft", "violated"], ["spacecraft-fixed", "holds"]]) {
    test(`the drawn property of ${name} ${verdict === "holds" ? "holds" : "is violated"} under ${reading}`, async () => {
      page = await shared.open(`?model=examples/${name}.json&semantics=${reading}`);
      assert.equal(await page.getAttribute("[data-verdict]:not([data-check])", "data-verdict"), verdict);
      assert.match(await page.textContent("#answer header"), new RegExp(`${reading} reading`));
    });
  }
}

test("opening a model runs the built-in checks, and shows the environment", async () => {
  await openWith(door);
  await settled(page);
  assert.deepEqual((await page.locator("#environment .tick").allTextContents()).map((name) => name.split(".").pop()).sort(), ["Close", "Open"]);
  assert.ok((await page.locator('[data-check][data-verdict="holds"]').count()) > 0);
  assert.match(await page.textContent(".findings"), /Jammed/);
});

test("a finding shows its run", async () => {
  await openWith(sketch("door", (text) => text.replace("Ajar -> Shut on Close", 'Ajar -> Shut on Close if "6 / (openings - 2) < 9"')));
  await settled(page);
  await page.locator('[data-check*="arithmetic"] button').click();
  assert.equal(await page.getByRole("button", { name: "Show the run" }).getAttribute("aria-pressed"), "true");
  assert.match(await page.textContent("#diagram .problem"), /zero/i);
});

test("a trace is stepped through by keyboard, buttons and clicks, with its states and values", async () => {
  await openWith(door);
  assert.equal(await verdictOf(page, "never openings == 2"), "violated");
  const [, last] = /^step (\d+) of \1$/.exec(await position());
  assert.match(await page.textContent("#step .values .changed"), /openings1 → 2/);
  assert.deepEqual(await page.locator("#step .states .changed").allTextContents(), ["Ajar"]);

  await page.focus("#diagram");
  await page.keyboard.press("Home");
  assert.equal(await position(), `step 0 of ${last}`);
  assert.match(await page.textContent("#step .values"), /openings0/);
  await page.keyboard.press("ArrowDown");
  await tabTo(page, button(page, "Next step"));
  await page.keyboard.press("Enter");
  assert.equal(await position(), `step 2 of ${last}`);
  assert.equal(await page.getAttribute("#diagram .lit", "data-step"), "2");

  await page.locator('[data-step="1"] .number').click();
  assert.equal(await position(), `step 1 of ${last}`);
});

test("a mistyped property gets the candidates, and its correction takes its place", async () => {
  await openWith(door);
  await assert.rejects(verdictOf(page, "reachable door.Ajr"), /Ajar/);
  assert.equal(await verdictOf(page, "reachable door.Ajar"), "holds");
  assert.equal(await page.locator(".refused").count(), 0);
});

test("the system, the reading, the inputs and the initial values can be changed", async () => {
  await follow(door, [["property", "never Jammed"]]);
  const verdict = async (expected) => {
    await settled(page);
    assert.equal(await page.getAttribute("[data-verdict]", "data-verdict"), expected);
  };
  await verdict("holds");
  await page.getByText("Options").click();
  await page.getByLabel("Initial values").fill("openings=4");
  await page.keyboard.press("Enter");
  await verdict("violated");
  await page.selectOption("#reading", "lockstep");
  await verdict("violated");
  assert.match(await page.textContent("#answer header"), /lockstep reading/);
  await page.locator("#environment").getByLabel("Open").uncheck();
  await verdict("holds");
});

test("without an obvious system, the page asks for one", async () => {
  const two = (text) => text.replace("block House { part door: Door }\nrun House", "block House { part front: Door }\nblock Shed { part hatch: Door }");
  await follow(sketch("door", two), [["property", "reachable Ajar"]]);
  await page.locator(".systems button", { hasText: "Shed" }).click();
  await page.waitForSelector("#diagram");
  assert.ok((await drawn(page)).includes("hatch"));
  const house = await page.locator("#system option", { hasText: "House" }).getAttribute("value");
  await page.selectOption("#system", house);
  await page.waitForSelector("#diagram >> text=front");
});

test("a link runs its system and properties at once, and nothing else", async () => {
  await follow(door, [["system", "House"], ["property", "never door.Ajar"], ["property", "always openings <= 3"]]);
  await settled(page);
  const verdicts = await page.locator("[data-verdict]").evaluateAll((all) => all.map((entry) => entry.dataset.verdict));
  assert.deepEqual(verdicts.sort(), ["holds", "violated"]);
  assert.match(await page.textContent("#answer h2"), /never door.Ajar/);
});

test("a link that leads nowhere says so", async () => {
  page = await shared.open("?model=examples/missing.json");
  assert.match(await page.textContent('[role="alert"]'), /missing\.json.*404/);
  await page.goto(`${shared.site.url}?model=examples/spacecraft.json&semantics=quantum`);
  assert.match(await page.textContent('[role="alert"]'), /quantum/);
});

test("a truncated, empty or foreign file gets a message, and the page stays usable", async () => {
  await openWith(door);
  const bad = [file("cut.json", door.buffer.subarray(0, 700)), file("empty.xml", ""), file("photo.png", Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0]))];
  for (const one of bad) {
    await page.setInputFiles("#open", one);
    await page.waitForSelector(`.alert >> text=${one.name}`);
  }
  assert.equal(await verdictOf(page, "reachable door.Ajar"), "holds");
  await page.getByText("Dismiss").click();
  assert.equal(await page.locator(".alert").count(), 0);
});

test("problems are listed, and accepted ones are saved and loaded again", async () => {
  const broken = sketch("door", (text) => text.replace("Jammed -> Shut on Close", "Jammed -> Shut on none"));
  await openWith(broken);
  await settled(page);
  const problem = page.locator("#problems .rule", { has: page.locator(".tag.error") });
  await problem.locator(".accept summary").click();
  await problem.getByLabel("Reason").fill("next release");
  await page.keyboard.press("Enter");
  await problem.getByText("Accepted: next release").waitFor();
  await page.getByText("Options").click();
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#save-accepted")]);
  const text = readFileSync(await saved.path(), "utf8");
  assert.equal(JSON.parse(text).version, 1);

  await page.goto(shared.site.url);
  await drop(page, [broken]);
  await problem.locator(".accept").waitFor();
  await page.setInputFiles("#accepted", file("accepted.json", "[1, 2"));
  await page.waitForSelector(".alert >> text=accepted.json is not a file of accepted findings");
  await page.setInputFiles("#accepted", file("accepted.json", text));
  await problem.getByText("Accepted: next release").waitFor();
});

test("a long check shows progress, lets others run beside it, and can be stopped", async () => {
  await follow(endless, [["property", NEVER_ODD]]);
  await page.waitForSelector(".running >> text=/[\\d,]+ states so far/");
  assert.equal(await verdictOf(page, "reachable a == 4"), "holds");
  await page.getByRole("button", { name: "Stop", exact: true }).click();
  await page.click('[data-verdict="unknown"]:not(.crashed) .entry');
  assert.match(await page.textContent("#answer .reason"), /cancel|stop/i);
});

test("running out of memory budget gives unknown", async () => {
  await follow(endless, [["property", NEVER_ODD]]);
  await page.getByText("Options").click();
  await page.getByLabel("Memory limit").fill("8");
  await page.keyboard.press("Enter");
  await page.waitForSelector('[data-verdict="unknown"]');
  assert.match(await page.textContent("#answer .reason"), /memory/);
});

test("a worker that dies is replaced, and its check says why", async () => {
  await follow(endless, [["property", NEVER_ODD]]);
  await page.waitForSelector(".running >> text=states so far");
  for (const worker of page.workers()) {
    // Only a check that is under way traps: the next to start mends its worker.
    await worker.evaluate(`if (wasm_bindgen.Running) {
      const [running, model] = [wasm_bindgen.Running.prototype, wasm_bindgen.Model.prototype];
      const [advance, check] = [running.advance, model.check];
      running.advance = () => { throw new WebAssembly.RuntimeError("memory access out of bounds"); };
      model.check = function (request) { running.advance = advance; return check.call(this, request); };
    }; 0`);
  }
  assert.match(await page.textContent('.crashed[data-verdict="unknown"]'), /memory access out of bounds/);
  assert.equal(await verdictOf(page, "reachable a == 4"), "holds");
});

test("markup in names stays text", async () => {
  const name = "<img src=x onerror=alert(1)>&amp;";
  await openWith(file("door.json", door.buffer.toString().replace('"Ajar"', JSON.stringify(name))));
  assert.equal(await verdictOf(page, "never openings == 1"), "violated");
  assert.ok((await drawn(page)).includes(name));
  assert.equal(await page.locator("img, image").count(), 0);
});

test("the page follows a dark scheme, and fits 1024 px", async () => {
  await openWith(door, { colorScheme: "dark", viewport: { width: 1024, height: 700 } });
  await type(page, "never openings == 2");
  await page.waitForSelector("#diagram .state");
  const brightness = (selector, property) =>
    page.$eval(selector, (element, property) => Number(getComputedStyle(element)[property].match(/\d+/)[0]), property);
  assert.ok((await brightness("body", "backgroundColor")) < 50 && (await brightness(".state text", "fill")) > 200);
  assert.deepEqual(await page.evaluate(() => [document.documentElement.scrollWidth, document.documentElement.scrollHeight]), [1024, 700]);
});
