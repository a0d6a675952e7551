// What a user does on the page, and the models that tests give it.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { root } from "./harness.js";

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
