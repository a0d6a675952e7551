// The model's tree and diagrams, and the three views of a run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { NEVER_DRY, button, drawn, file, goToStep, kettle, position, shape, sketch, verdictOf, visitor } from "./user.js";

const visit = visitor();
const titles = (page, kind) => page.locator(`#canvas .${kind} .title`).allTextContents();

test("the chosen step lights its states in the diagram and in the tree, and what cannot happen is marked", async () => {
  const page = await visit(kettle);
  await verdictOf(page, NEVER_DRY);
  await page.waitForSelector("#canvas .fired");
  assert.ok((await titles(page, "active")).includes("Hot"));
  await goToStep(page, 0);
  assert.deepEqual((await titles(page, "active")).sort(), ["Cold", "Reading"]);
  assert.deepEqual(await page.locator("#tree .active .name").allTextContents(), ["Cold", "Reading"]);
  assert.deepEqual(await titles(page, "unreachable"), ["Cracked"]);
  assert.match(await page.textContent("#canvas .dead"), /water < 0/);
});

test("a diagram is dragged, zoomed and fitted, by pointer and by keyboard", async () => {
  const page = await visit(kettle);
  const box = () => shape(page, "Hot").boundingBox();
  await shape(page, "Hot").waitFor();
  await button(page, "Fit the diagram").click();
  const fitted = await box();
  await page.mouse.move(fitted.x + 9, fitted.y + 9);
  await page.mouse.down();
  await page.mouse.move(fitted.x + 59, fitted.y + 9, { steps: 2 });
  await page.mouse.up();
  assert.equal(Math.round((await box()).x - fitted.x), 50);
  assert.equal(await page.locator("#selection").count(), 0, "a drag is no click");
  await page.keyboard.press("ArrowRight");
  assert.equal(Math.round((await box()).x - fitted.x), -10);
  await page.keyboard.press("+");
  assert.ok((await box()).width > fitted.width * 1.2);
  await page.keyboard.press("0");
  assert.deepEqual(await box(), fitted);
});

test("parts lead to their machines, and the tree to activities", async () => {
  const page = await visit("?model=examples/spacecraft.json");
  await page.getByLabel("Diagram", { exact: true }).selectOption("Parts of Mission");
  await shape(page, "station : GroundStation").locator(".title").dblclick();
  await shape(page, "Receiving").waitFor();
  assert.equal(await shape(page, "Discharging").count(), 0);
  await page.getByRole("treeitem", { name: "Send Start, activity" }).click();
  await shape(page, "Start via commands").waitFor();
});

test("a finding and a problem show their element", async () => {
  const page = await visit(sketch("door", (text) => text.replace("Jammed -> Shut on Close", "Jammed -> Shut on none")));
  await page.click('[data-check="unreachable-states"] button');
  await page.locator(".findings button.element").first().click();
  await page.waitForSelector("#canvas .selected");
  assert.match(await page.textContent("#selection"), /Jammed/);
  await page.locator("#problems .rule:has(.tag.error) button.element").click();
  await page.waitForSelector("#canvas .error.selected >> text=no event", { state: "attached" });
});

test("sequence, timing and table share their step, their filter and their watches", async () => {
  const page = await visit(kettle);
  await verdictOf(page, NEVER_DRY);
  await page.getByLabel("Expression to watch").fill("kettle.water * 10 + 1");
  await page.keyboard.press("Enter");
  await page.waitForSelector("#step .watch.changed td >> text='1'");

  await button(page, "Table").click();
  assert.match(await page.textContent("#step .conclusion"), /water = 0/);
  assert.deepEqual((await page.locator('#table [aria-current="true"] .changed').allTextContents()).sort(), ["0", "1", "Hot", "red"]);
  await page.locator("#table tbody th", { hasText: /^2$/ }).click();
  assert.match(await position(page), /^step 2 of/);
  assert.equal(await page.textContent("#step .watch td"), "21");

  await button(page, "Timing").click();
  const lanes = () => page.locator("#timing .names text").allTextContents();
  assert.ok((await lanes()).includes("(kettle.water * 10 + 1)") && (await lanes()).includes("cook"));
  await page.locator("#timing .lanes > div").last().click({ position: { x: 12, y: 40 } });
  assert.match(await position(page), /^step 0 of/);

  await page.getByText("Filter", { exact: true }).click();
  await page.getByRole("checkbox", { name: "cook" }).uncheck();
  await page.getByRole("group", { name: "Signals" }).getByLabel("Heat").uncheck();
  await page.keyboard.press("Escape");
  assert.ok(!(await lanes()).includes("cook"));
  await button(page, "Sequence").click();
  assert.deepEqual((await drawn(page)).filter((text) => ["cook", "Heat", "kettle"].includes(text)), ["kettle"]);

  await page.getByLabel("Expression to watch").fill("kettle.watr");
  await page.keyboard.press("Enter");
  assert.match(await page.textContent("#step .watch .caution"), /water/);
});

test("of 10,000 steps each view draws only those in sight, wherever the chosen one is", async (t) => {
  const page = await visit("blank.html");
  await page.route("**/endless.json", (route) => route.fulfill({ body: sketch("endless").buffer }));
  await page.goto(new URL("./?model=endless.json&property=never a == 20000", page.url()).href);
  await page.waitForSelector("#position >> text=/of \\d{5}/");
  await page.getByLabel("Fold").uncheck();
  const views = [["Sequence", "#diagram", ".chosen"], ["Timing", "#timing", ".chosen"], ["Table", "#table", '[aria-current="true"]']];
  for (const [name, view, chosen] of views) {
    await button(page, name).click();
    await goToStep(page, 5000);
    const times = await page.$eval(view, async (view) => {
      const times = [];
      for (let press = 0; press < 100; press += 1) {
        await new Promise(requestAnimationFrame);
        const start = performance.now();
        view.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown", bubbles: true }));
        // The page answers before the next task. Asking for a size makes the browser lay it out.
        await scheduler.yield();
        view.getBoundingClientRect();
        times.push(performance.now() - start);
      }
      return times.sort((a, b) => a - b);
    });
    t.diagnostic(`${name}: a step takes ${times[50].toFixed(1)} ms at the median, ${times[95].toFixed(1)} ms at the 95th percentile`);
    assert.match(await position(page), /^step 5100 of/);
    assert.ok((await page.locator(`${view} *`).count()) < 2000, name);
    const [lit, frame] = await Promise.all([page.locator(`${view} ${chosen}`).boundingBox(), page.locator(view).boundingBox()]);
    const [start, length] = name === "Timing" ? ["x", "width"] : ["y", "height"];
    assert.ok(lit[start] >= frame[start] && lit[start] + lit[length] <= frame[start] + frame[length] + 1, name);
  }
});

test("an input's range is edited, and a signal is made an input", async () => {
  const gate = (text) =>
    text.replace("signal Open, Close", "signal Open(force: Integer), Close").replace("Shut -> Ajar on Open", 'Shut -> Ajar on Open if "force == 7"');
  const page = await visit(sketch("door", gate));
  const setRange = async (range) => {
    await page.getByLabel("Range of Open.force").fill(range);
    await page.keyboard.press("Enter");
    await page.waitForSelector(`#environment >> text=${range}`);
    return verdictOf(page, "reachable door.Ajar");
  };
  assert.equal(await setRange("0..6"), "violated");
  assert.equal(await setRange("0..7"), "holds");

  await page.setInputFiles("#open", file("other.sysml", kettle.buffer));
  await page.waitForSelector(".files >> text=other.sysml");
  const RINGS_BY_ITSELF = "reachable cook.Alerted && kettle.water == 3";
  assert.equal(await verdictOf(page, RINGS_BY_ITSELF), "violated");
  await page.getByLabel("Add an input").selectOption("Ring");
  await page.locator("#environment").getByLabel("Ring").waitFor();
  assert.equal(await verdictOf(page, RINGS_BY_ITSELF), "holds");
  await button(page, "Reset").click();
  assert.equal(await verdictOf(page, RINGS_BY_ITSELF), "violated");
});
