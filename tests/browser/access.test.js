// The page by keyboard alone, and under axe-core, in both schemes at 1024 px.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { button, kettle, position, retype, settled, tabTo, visitor } from "./user.js";

const visit = visitor();

async function audit(page, situation) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target} ${node.any[0]?.message ?? ""}`)), [], situation);
  const sticksOut = (all) => all.filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.className || each.tagName);
  assert.deepEqual(await page.locator("html, .bar, .side, #checks, .pane, .stepper").evaluateAll(sticksOut), [], situation);
}

for (const colorScheme of ["light", "dark"]) {
  test(`no view has a serious finding or is too wide, in the ${colorScheme} scheme`, async () => {
    const page = await visit("", { colorScheme, viewport: { width: 1024, height: 700 } });
    await page.waitForSelector(".lessons");
    await audit(page, "the first visit");
    await page.getByText("A deadlock").click();
    await page.waitForSelector("#canvas .active");
    await settled(page);
    await page.getByText("Options").click();
    await page.getByLabel("Property", { exact: true }).fill("never le");
    await audit(page, "a lesson, a finding and completions");

    await button(page, "Timing").click();
    await button(page, "Build by clicking").click();
    await page.getByRole("treeitem", { name: "Working" }).first().click();
    await page.getByText("Filter", { exact: true }).click();
    await audit(page, "the builder, timing and its filter");

    await button(page, "Table").click();
    await button(page, "Simulate").click();
    await page.getByRole("button", { name: "Random × 20" }).click();
    await page.waitForSelector('#simulator[aria-busy="false"]');
    await button(page, "Share").click();
    await page.waitForSelector(".notice");
    await audit(page, "the simulator, the table and a share link");

    await retype(page, "part def Broken {\n  // a comment\n  attribute count = 1;\n");
    await page.waitForSelector(".cm-lint-marker-error");
    await audit(page, "the editor with a mistake");
  });
}

test("a property is built, its run is explored and exported, and the text is left again, without a pointer", async () => {
  const page = await visit(kettle);
  const keys = async (...all) => {
    for (const key of all) await page.keyboard.press(key);
  };
  const use = async (locator, ...all) => {
    await tabTo(page, locator);
    await keys(...all);
  };
  await use(page.locator("#tree"), "ArrowDown", "ArrowLeft");
  assert.equal(await page.getByRole("treeitem", { name: "Hot" }).count(), 0);
  await keys("ArrowRight", "ArrowRight", "ArrowDown", "Enter");
  await use(button(page, "Use in a property"), "Enter");
  await use(button(page, "Check this"), "Enter");
  await page.waitForSelector("#answer h2 >> text=never kettle.Hot");

  await use(page.getByRole("separator"), "Home");
  assert.ok(await page.locator("#canvas").isHidden());
  await use(button(page, "Table"), "Space");
  await use(page.locator("#table"), "Home", "ArrowDown");
  assert.equal(await position(page), "step 1 of 2");
  const download = page.waitForEvent("download");
  await use(page.locator("summary", { hasText: "Export" }), "Enter", "Tab", "Enter");
  assert.equal((await download).suggestedFilename(), "trace.json");
  assert.equal(await page.locator(".menu[open]").count(), 0);

  await use(page.getByRole("separator"), "End");
  await use(button(page, "Text"), "Enter");
  await use(page.locator(".cm-content"));
  await use(page.getByRole("separator"));
});
