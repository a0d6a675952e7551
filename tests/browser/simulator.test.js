// The simulator, saved traces and generated tests.

import assert from "node:assert/strict";
import { test } from "node:test";
import { NEVER_DRY, button, drop, file, goToStep, kettle, kettleText, position, retype, saved, verdictOf, visitor } from "./user.js";

const visit = visitor();
const states = (page) => page.locator("#step .states li").allTextContents();

async function press(page, name) {
  await page.getByRole("button", { name }).first().click();
  await page.waitForSelector('#simulator[aria-busy="false"]');
}

test("inputs, steps and waits are chosen by hand, undone, and taken at random", async () => {
  const page = await visit(kettle);
  await press(page, /^Simulate$/);
  assert.equal(await position(page), "step 0 of 0");
  await press(page, /^send Heat/);
  await page.keyboard.press("Enter");
  await page.waitForSelector("#step .states >> text=kettle.Hot");
  await page.getByLabel("Seconds to wait").fill("0.5");
  await press(page, /^Wait$/);
  await press(page, "Wait 1.5 s, for the next timer");
  await press(page, /^kettle after/);
  await press(page, "Go on until there is a choice");
  assert.deepEqual(await states(page), ["kettle.Cold", "cook.Alerted"]);
  assert.match(await page.textContent("#step .title-row"), /at 2 s/);
  await press(page, "Undo");
  assert.deepEqual(await states(page), ["kettle.Hot", "cook.Reading"]);
  await press(page, "Random × 20");
  assert.equal(await position(page), "step 23 of 23");
});

test("a counterexample is branched at a step, and a property is checked from there", async () => {
  const page = await visit(kettle);
  await verdictOf(page, NEVER_DRY);
  await goToStep(page, 2);
  await press(page, "Simulate from here");
  assert.equal(await position(page), "step 2 of 2");
  assert.ok((await states(page)).includes("kettle.Hot"));

  const FULL = "reachable kettle.water == 3";
  await page.getByLabel("Check from step 2 of this run").check();
  await page.getByLabel("Property", { exact: true }).fill(FULL);
  await page.keyboard.press("Enter");
  await page.waitForSelector(`[data-verdict="violated"] >> text=${FULL} (from step 2 of a run)`);
  assert.equal(await verdictOf(page, FULL), "holds");
});

test("a saved trace replays, and names the step at which a changed model departs from it", async () => {
  const page = await visit(kettle);
  await verdictOf(page, NEVER_DRY);
  const end = await position(page);
  const trace = await saved(page, "Trace, to load again", "Export");
  assert.equal(JSON.parse(trace.buffer).version, 1);

  const other = await visit(kettle);
  await drop(other, [trace]);
  await other.waitForSelector("#answer >> text=The model follows it to its end");
  assert.equal(await position(other), end);
  await retype(other, kettleText.replace("water > 0", "water > 2"));
  assert.match(await other.textContent("#answer header .caution"), /departs from the saved run at step [5-7]:/);

  await other.setInputFiles("#replay", file("notes.json", "{}"));
  await other.waitForSelector(".alert >> text=notes.json is not a saved trace");
  await other.setInputFiles("#replay", file("later.json", JSON.stringify({ ...JSON.parse(trace.buffer), version: 2 })));
  await other.waitForSelector(".alert >> text=version 2");
});

test("generated tests enter every state that can be entered", async () => {
  const page = await visit(kettle);
  await button(page, "Generate tests").click();
  await page.waitForSelector("#answer h2 >> text=Test 1");
  const entered = new Set();
  for (const entry of await page.locator(".test .entry").all()) {
    await entry.click();
    const { steps } = JSON.parse((await saved(page, "Trace, to load again", "Export")).buffer);
    for (const state of steps.flatMap((step) => step.states)) entered.add(state);
  }
  assert.deepEqual([...entered].sort(), ["cook.Alerted", "cook.Reading", "kettle.Cold", "kettle.Hot"]);
});
