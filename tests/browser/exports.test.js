// All that the page saves, from a model whose names are hostile.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { button, drawn, file, kettleText, saved, settled, verdictOf, visitor } from "./user.js";

const visit = visitor();
const STATE = "<script>alert(1)</script>";
const SIGNAL = '"><img src=x onerror=alert(2)>';
const VALUE = "=cmd(1)";
const PART = "=cmd(2)";
const renamed = [["Hot", STATE], ["Heat", SIGNAL], ["water", VALUE], ["kettle(?= :|\\.)", PART]];
const hostile = file("<b>.sysml", renamed.reduce((text, [old, name]) => text.replace(new RegExp(`\\b${old}\\b`, "g"), `'${name}'`), kettleText));

async function openHostile() {
  const page = await visit(hostile);
  page.on("dialog", () => page.errors.push("a script ran"));
  assert.equal(await verdictOf(page, `never '${VALUE}' == 0`), "violated");
  await page.waitForSelector("#canvas .active");
  await settled(page);
  return page;
}

/** What a browser makes of a saved file: its text, its attributes' values, and whatever in it could act. */
const parse = (page, { buffer }, type) =>
  page.evaluate(([source, type]) => {
    const parsed = new DOMParser().parseFromString(source, type);
    const attributes = [...parsed.querySelectorAll("*")].flatMap((element) => [...element.attributes]);
    const active = [...parsed.querySelectorAll("script, img, image, parsererror"), ...attributes.filter(({ name }) => name.startsWith("on"))];
    return { text: parsed.documentElement.textContent, values: attributes.map(({ value }) => value), active: active.map((node) => node.nodeName) };
  }, [buffer.toString(), type]);

test("hostile names stay text in every view", async () => {
  const page = await openHostile();
  assert.ok((await drawn(page)).includes(STATE));
  for (const [name, view] of [["Timing", "#timing"], ["Table", "#table"], ["Diagram", "#canvas"], ["Simulate", "#tree"], ["Text", ".cm-content"]]) {
    await button(page, name).click();
    await page.locator(view).getByText(STATE).first().waitFor({ state: "attached" });
    assert.equal(await page.locator("#statewalk").locator("script, img, image").count(), 0, name);
  }
  await page.locator("#simulator").getByText(SIGNAL).waitFor();
});

test("hostile names stay text in every export", async () => {
  const page = await openHostile();
  for (const [name, menu] of [["Sequence as SVG", "Export"], ["Timing as SVG", "Export"], ["Diagram as SVG", "Save"]]) {
    const { text, active } = await parse(page, await saved(page, name, menu), "image/svg+xml");
    assert.deepEqual([text.includes(STATE), active], [true, []], name);
  }
  const xmi = await parse(page, await saved(page, "UML Interaction as XMI", "Export"), "application/xml");
  assert.deepEqual([xmi.values.includes(SIGNAL), xmi.values.includes("uml:Interaction"), xmi.active], [true, true, []]);

  for (const [name, start] of [["PlantUML", /^@startuml/], ["Mermaid", /^sequenceDiagram/m]]) {
    const text = (await saved(page, name, "Export")).buffer.toString();
    assert.match(text, start);
    assert.match(text, /onerror/);
    assert.doesNotMatch(text, /<script|<img/);
  }
  const csv = (await saved(page, "Table as CSV", "Export")).buffer.toString();
  assert.ok(csv.includes(PART));
  assert.doesNotMatch(csv, /(^|,)"?=/m);

  const { steps } = JSON.parse((await saved(page, "Trace, to load again", "Export")).buffer);
  assert.ok(steps.at(-1).states.some((state) => state.includes(STATE)));
});

test("each diagram is saved as a PNG of twice its size, with something drawn on it", async () => {
  const page = await openHostile();
  for (const [name, menu] of [["Sequence", "Export"], ["Timing", "Export"], ["Diagram", "Save"]]) {
    const [, width] = /<svg[^>]* width="([\d.]+)"/.exec((await saved(page, `${name} as SVG`, menu)).buffer.toString());
    const png = await saved(page, `${name} as PNG`, menu);
    assert.match(png.name, /\.png$/);
    const [pixelsWide, colours] = await page.evaluate(async (base64) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]));
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      return [image.width, new Set(new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer)).size];
    }, png.buffer.toString("base64"));
    assert.ok(Math.abs(pixelsWide - 2 * width) <= 2 && colours > 20, `${name}: ${pixelsWide} px, ${colours} colours`);
  }
});

test("the report has the model's hash, every verdict and the diagrams, and hostile names stay text in it", async () => {
  const page = await openHostile();
  const report = await saved(page, "Save report");
  const { text, values, active } = await parse(page, report, "text/html");
  const names = await page.locator("[data-verdict] .name").allTextContents();
  for (const expected of [createHash("sha256").update(hostile.buffer).digest("hex"), hostile.name, STATE, ...names]) {
    assert.ok(text.includes(expected), expected);
  }
  assert.ok(values.includes("drawing") && values.includes("sequence"));
  assert.deepEqual(active, []);
});
