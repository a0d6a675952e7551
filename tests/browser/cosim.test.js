// Architectures for co-simulation in the page.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { graphml, ssd, TANK_FMU } from "../bench/cascades.js";
import { example } from "./harness.js";
import { drop, file, sharedSite } from "./user.js";

const shared = sharedSite();
let page;

async function openExample(title) {
  page = await shared.open();
  await page.getByText(title, { exact: true }).click();
  await page.waitForSelector("#canvas .object");
  await page.waitForSelector("#loops");
}

test("the water tanks have an order of evaluation, and their graph can be saved", async () => {
  await openExample("Water tanks");
  assert.equal(await page.textContent("#answer h2"), "There is no algebraic loop");
  assert.equal(await page.locator('#loops [data-verdict="holds"] li').count(), 10);
  assert.equal(await page.locator("#canvas :is(.error, .warning)").count(), 0);
  const saved = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save as GraphML" }).click();
  assert.equal(readFileSync(await (await saved).path(), "utf8").match(/<edge /g).length, 9);
});

test("a loop is marked in the diagram, and any of its ports leads to its finding", async () => {
  await openExample("Water tanks, with a loop");
  const marked = page.locator("#canvas .object.error");
  await marked.first().waitFor();
  assert.deepEqual((await marked.locator("text").allTextContents()).sort(), ["dwi", "dwo", "win", "wout"]);
  assert.deepEqual(await page.locator('#loops [data-verdict="violated"] .delays li').allTextContents(), ["WT.D.dwo → WT.T.win"]);
  await marked.filter({ hasText: "dwi" }).click();
  assert.match(await page.textContent("#selected-findings"), /4 ports form a loop/);
  await page.locator("#loops .cycle").getByRole("button", { name: "WT.T.wout" }).click();
  await page.locator("#canvas .selected", { hasText: "wout" }).waitFor();
});

test("the finding at a bad connector leads to it in the diagram", async () => {
  const tanks = readFileSync(example("water-tanks.xmi"), "utf8").replace('name="wli" type="Height"', 'name="wli" type="FlowRate"');
  page = await shared.open();
  await drop(page, [file("tanks.xmi", tanks)]);
  await page.locator('[data-rule="flow-type-mismatch"] button.element').click();
  await page.locator("#canvas .link.error.selected").waitFor({ state: "attached" });
  assert.match(await page.textContent("#selected-findings"), /Height of the connector cannot stand for the type FlowRate/);
});

test("a dropped folder keeps its paths, and what is no model in it is passed over", async (t) => {
  const folder = mkdtempSync(path.join(tmpdir(), "statewalk-"));
  t.after(() => rmSync(folder, { recursive: true }));
  mkdirSync(path.join(folder, "tank"));
  writeFileSync(path.join(folder, "tank/modelDescription.xml"), TANK_FMU.replace('modelName="tank"', 'modelName="other"'));
  writeFileSync(path.join(folder, "system.ssd"), ssd({ tanks: 3, looping: true }));
  writeFileSync(path.join(folder, "notes.txt"), "Three tanks.");
  page = await shared.open();
  await page.waitForSelector(".drop-zone");
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) await browser.send("Input.dispatchDragEvent", { type, x: 700, y: 300, data });
  assert.match(await page.textContent('#loops [data-verdict="violated"]'), /Definite loop of 6 ports while stepping/);
});

test("a cascade too large to draw still has its answer", async () => {
  page = await shared.open();
  await drop(page, [file("cascade.graphml", graphml({ tanks: 20_000, looping: true }))]);
  assert.match(await page.textContent('#loops [data-verdict="violated"]'), /40,006 ports.*2 elementary cycles/s);
  await page.getByText("too many to draw").waitFor();
});
