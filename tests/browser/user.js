// What a user does on the page, and the models that tests give it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, afterEach, before } from "node:test";
import { Site, root } from "./harness.js";

export const file = (name, content) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });

/** A model of tests/models as MMS JSON. `edit` may change the sketch first. */
export function sketch(name, edit = (text) => text) {
  const input = edit(readFileSync(path.join(root, `tests/models/${name}.sketch`), "utf8"));
  return file(`${name}.json`, execFileSync("cargo", ["run", "--quiet", "--package", "statewalk-sketch"], { cwd: root, input }));
}

/** Readies a drag of files: all paths, or all made by `file`. The function returned drops them. */
export async function drag(page, files) {
  await page.waitForSelector(".page");
  const input = await page.evaluateHandle(() => Object.assign(document.createElement("input"), { type: "file", multiple: true }));
  await input.setInputFiles(files);
  const dataTransfer = await input.evaluateHandle((input) => {
    const data = new DataTransfer();
    for (const file of input.files) data.items.add(file);
    return data;
  });
  await page.dispatchEvent(".page", "dragover", { dataTransfer });
  return () => page.dispatchEvent(".page", "drop", { dataTransfer });
}

export async function drop(page, files) {
  await (await drag(page, files))();
}

/** Waits until no check is running. */
export const settled = (page) => page.waitForSelector('#checks[data-busy="false"]');

export async function type(page, property) {
  await page.getByLabel("Property", { exact: true }).fill(property);
  await page.keyboard.press("Enter");
  return page.locator(".run li").filter({ has: page.getByText(property, { exact: true }) });
}

/** Types a property and waits for its verdict. A refusal is thrown. */
export async function verdictOf(page, property) {
  const entry = (await type(page, property)).and(page.locator("[data-verdict], .refused"));
  const verdict = await entry.getAttribute("data-verdict");
  if (!verdict) throw new Error(await entry.innerText());
  return verdict;
}

/** The lines of text in the part of the diagram that is drawn. */
export const drawn = (page) => page.locator("#diagram text").allTextContents();

/** The value whose path ends in `name`, at the last step of a trace. */
export function lastValue(trace, name) {
  const values = Object.assign({}, ...trace.steps.map((step) => step.values));
  return Object.entries(values).find(([path]) => path.split(".").pop() === name)?.[1];
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** Presses Tab until the element has the focus. */
export async function tabTo(page, locator) {
  const element = await locator.elementHandle();
  for (let presses = 0; presses < 200; presses += 1) {
    if (await element.evaluate((element) => element.matches(":focus"))) return;
    await page.keyboard.press("Tab");
  }
  throw new Error(`Tab does not lead to ${locator}`);
}

/** Presses a button, in a menu if one is named, and gives the file that it saves. */
export async function saved(page, name, menu) {
  if (menu) await page.locator(".menu summary", { hasText: menu }).click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return file(download.suggestedFilename(), readFileSync(await download.path()));
}

/** Replaces the editor's text, and waits until the page has taken it up. */
export async function retype(page, text) {
  await button(page, "Text").click();
  await page.locator(".cm-content").click();
  const old = await page.locator(".run").last().elementHandle();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
  await old.waitForElementState("hidden");
  await settled(page);
}

/** Gives the tests of a file one site. The pages that `open` opens are closed after each test, and must have thrown nothing. */
export function sharedSite() {
  const pages = [];
  const shared = {
    site: undefined,
    async open(address, options) {
      const page = await shared.site.open(address, options);
      pages.push(page);
      return page;
    },
  };
  before(async () => (shared.site = await Site.start()));
  after(() => shared.site.stop());
  afterEach(async () => {
    const errors = pages.flatMap((page) => page.errors);
    await Promise.all(pages.splice(0).map((page) => page.close()));
    assert.deepEqual(errors, []);
  });
  return shared;
}

/** Opens pages on a shared site. */
export function visitor() {
  const { open } = sharedSite();
  /** `place` is an address within the site, or a model to drop on it. */
  return async function visit(place, options) {
    const page = await open(typeof place === "string" ? place : "", options);
    page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 60_000));
    if (place.buffer) {
      await drop(page, [place]);
      await settled(page);
    }
    return page;
  };
}

export const kettleText = readFileSync(path.join(root, "tests/models/kettle.sysml"), "utf8");
export const kettle = file("kettle.sysml", kettleText);
/** Violated by the kettle, on its third heating. */
export const NEVER_DRY = "never kettle.water == 0";

export const position = (page) => page.textContent("#position");
export const goToStep = (page, step) => page.getByLabel("Step", { exact: true }).fill(String(step));
/** A state, an action or a transition in the model's diagram. */
export const shape = (page, name) => page.locator("#canvas [data-key]").filter({ has: page.getByText(name, { exact: true }) });
