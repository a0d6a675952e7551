// Writing properties and models, and the lessons.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { example } from "./harness.js";
import { NEVER_DRY, button, file, kettle, kettleText, retype, saved, settled, shape, verdictOf, visitor } from "./user.js";

const visit = visitor();
const verdictNamed = (page, name) => page.locator("[data-verdict]", { hasText: name }).getAttribute("data-verdict");

test("a property is built by clicking states and values", async () => {
  const page = await visit(kettle);
  await shape(page, "Hot").locator(".title").click();
  await button(page, "Use in a property").click();
  await page.getByRole("treeitem", { name: "water, value" }).click();
  await page.getByLabel("Test of kettle.water").selectOption("is below");
  await page.getByLabel("Value of kettle.water").fill("1");
  await page.getByRole("treeitem", { name: "light, value" }).click();
  await page.getByLabel("Value of kettle.light").selectOption("red");
  await button(page, "Check this").click();
  assert.equal(await verdictNamed(page, 'never kettle.Hot && kettle.water < 1 && kettle.light == "red"'), "violated");

  await button(page, "Build by clicking").click();
  await page.getByLabel("Kind of property").selectOption("One thing leads to another");
  await page.locator("#step").getByRole("button", { name: "kettle.Hot" }).click();
  assert.ok(await button(page, "Check this").isDisabled());
  await page.getByRole("treeitem", { name: "Cold, state" }).click();
  await page.getByLabel("Within").fill("2 s");
  await button(page, "Check this").click();
  assert.equal(await verdictNamed(page, "kettle.Hot leads to kettle.Cold within 2 s"), "holds");
});

test("a typed property is completed, and its mistake is marked before it is checked", async () => {
  const page = await visit(kettle);
  const line = page.getByLabel("Property", { exact: true });
  await page.waitForSelector("#tree");
  await line.pressSequentially("rea");
  await page.keyboard.press("Tab");
  await page.keyboard.type(" ale");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  assert.equal(await line.inputValue(), "reachable cook.Alerted");
  await page.keyboard.type(" && kettle.Hpt");
  assert.equal(await page.textContent("#property mark"), "kettle.Hpt");
  assert.match(await page.textContent("#mistake"), /kettle\.Hot/);
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Backspace");
  await page.getByRole("option", { name: "kettle.Hot" }).click();
  await page.keyboard.press("Enter");
  assert.equal(await verdictNamed(page, "reachable cook.Alerted && kettle.Hot"), "holds");
});

test("text is checked again as it is typed, and no verdict outlasts the text that it was about", async () => {
  const page = await visit(kettle);
  assert.equal(await verdictOf(page, NEVER_DRY), "violated");
  await retype(page, kettleText.replace("then Hot", "then Hott"));
  assert.equal(await page.textContent(".cm-lintRange-error"), "Hott");
  assert.equal(await page.locator("[data-verdict]").count(), 0);

  await page.locator("#answer header").getByRole("button", { name: /kettle\.sysml, line/ }).click();
  await page.keyboard.type("Hot");
  await page.waitForSelector('[data-verdict="violated"]:not([data-check])');
  const mended = kettleText.replace("water > 0", "water > 1");
  await retype(page, mended);
  assert.equal(await verdictNamed(page, NEVER_DRY), "holds");
  assert.equal((await saved(page, "Save the text")).buffer.toString(), mended);

  await button(page, "Diagram").click();
  await page.waitForSelector("#canvas text >> text=water > 1");
  await button(page, "Text").click();
  await page.locator(".cm-content").press("ControlOrMeta+z");
  await page.waitForSelector('[data-verdict="violated"]:not([data-check])');
});

test("a dropped text with a mistake opens in the editor", async () => {
  const page = await visit(file("broken.sysml", kettleText.replace("state Cracked;", "state Cracked")));
  await page.waitForSelector(".cm-lint-marker-error");
  await retype(page, kettleText);
  assert.equal(await verdictOf(page, NEVER_DRY), "violated");
});

test("each lesson shows its bug, and is solved by its fix", async () => {
  const lessons = JSON.parse(readFileSync(example("lessons/lessons.json"), "utf8"));
  const page = await visit("");
  await page.locator(".lessons a").first().click();
  for (const [number, lesson] of lessons.entries()) {
    await page.waitForSelector(`#lesson h3 >> text=${lesson.title}`);
    await settled(page);
    assert.match(await page.textContent("#answer h2"), /violated/, lesson.id);
    assert.equal(await page.locator("#diagram").count(), 1, lesson.id);
    assert.equal(await page.locator(".solved").count(), 0, lesson.id);
    await retype(page, readFileSync(example(`lessons/${lesson.fixed}`), "utf8"));
    await page.waitForSelector(".solved");
    if (number + 1 < lessons.length) await page.click(".solved a");
  }
  assert.equal(lessons.length, 6);
});

test("the text to start from has nothing wrong with it", async () => {
  const page = await visit("");
  await page.getByText("Write your own").click();
  await settled(page);
  assert.equal(await page.locator('[data-verdict]:not([data-verdict="holds"])').count(), 0);
  assert.equal(await verdictOf(page, "reachable On"), "holds");
});
