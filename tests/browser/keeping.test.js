// Work that survives a reload, share links, and a sample of each stored format.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { root } from "./harness.js";
import { NEVER_DRY, button, drop, file, goToStep, kettle, kettleText, position, retype, settled, verdictOf, visitor } from "./user.js";

const visit = visitor();
const samplePath = (name) => path.join(root, "tests/browser/stored", name);
const sample = (name) => readFileSync(samplePath(name), "utf8").trim();
const typedVerdicts = (page) => page.locator("[data-verdict]:not([data-check])").evaluateAll((all) => all.map((each) => each.dataset.verdict));

/** Storage takes its transactions in order, so one more ends after all that the page has begun. */
async function reload(page) {
  await page.waitForURL(/#work=/);
  await page.evaluate(async () => (await import("./keeping.js")).recent());
  await page.reload();
  await settled(page);
}

async function share(page) {
  await button(page, "Share").click();
  return page.getByLabel("Link", { exact: true }).inputValue();
}

test("edits, properties, settings, watches and the simulator's run survive a reload", async () => {
  const page = await visit(kettle);
  await verdictOf(page, NEVER_DRY);
  await retype(page, kettleText.replace("water > 0", "water > 1"));
  await page.selectOption("#reading", "uml");
  await button(page, "Simulate").click();
  await page.getByRole("button", { name: /^send Heat/ }).click();
  await page.waitForSelector("#position >> text=step 1 of 1");
  await page.getByLabel("Expression to watch").fill("kettle.water + 4");
  await page.keyboard.press("Enter");
  await reload(page);
  assert.deepEqual(await typedVerdicts(page), ["holds"]);
  assert.equal(await page.inputValue("#reading"), "uml");
  await page.waitForSelector("#simulator");
  assert.equal(await position(page), "step 1 of 1");
  await page.waitForSelector("#step .watch td >> text='7'");

  await page.getByRole("link", { name: "Statewalk" }).click();
  await page.locator(".recent a", { hasText: "kettle.sysml" }).click();
  await page.waitForSelector('[data-verdict="holds"]:not([data-check])');
  await page.goBack();
  await button(page, "Forget kettle.sysml").click();
  await page.waitForSelector(".recent", { state: "detached" });
  await page.goForward();
  await page.waitForSelector(".alert >> text=work that this browser does not have");
});

test("after a reload a linked model is fetched anew, and keeps its typed properties", async () => {
  const page = await visit("blank.html");
  let text = kettleText;
  await page.route("**/kettle.sysml", (route) => route.fulfill({ body: text }));
  await page.goto(new URL("./?model=kettle.sysml", page.url()).href);
  assert.equal(await verdictOf(page, NEVER_DRY), "violated");
  text = text.replace("water > 0", "water > 1");
  await reload(page);
  assert.deepEqual(await typedVerdicts(page), ["holds"]);
});

test("without storage the page works, and says what a reload costs", async () => {
  const page = await visit("blank.html");
  await page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("denied", "SecurityError");
    };
  });
  await page.goto(new URL(".", page.url()).href);
  await drop(page, [kettle]);
  assert.equal(await verdictOf(page, NEVER_DRY), "violated");
  await page.waitForSelector(".bar >> text=a reload loses your work");
});

test("a share link carries the model, its properties and the run at its step, and no request holds them", async () => {
  const page = await visit(kettle);
  await verdictOf(page, NEVER_DRY);
  await goToStep(page, 3);
  const [link, step] = [await share(page), await position(page)];
  assert.match(link, /\/#share=1\.[\w-]+$/);

  const other = await visit("blank.html");
  const sent = [];
  other.on("request", (request) => sent.push(request.url() + (request.postData() ?? "")));
  await other.goto(link);
  await other.waitForSelector("#answer >> text=The model follows it to its end");
  await settled(other);
  assert.deepEqual([await position(other), await typedVerdicts(other)], [step, ["violated"]]);
  assert.deepEqual(sent.filter((request) => request.includes(link.slice(-40))), []);

  await other.goto(link.slice(0, -30));
  await other.waitForSelector(".alert >> text=cut short or damaged");
  await other.goto(link.replace("share=1.", "share=2."));
  await other.waitForSelector(".alert >> text=it has version 2");
});

test("a model too large for a link says so", async () => {
  const noise = createHash("shake256", { outputLength: 40_000 }).digest("hex");
  const page = await visit(file("large.sysml", `${kettleText}// ${noise}\n`));
  await button(page, "Share").click();
  assert.match(await page.textContent('.alert [role="alert"]'), /too large for a link, which holds 32,000 characters: it needs [\d,]+\. Send/);
});

test("a share link of version 1 opens", async () => {
  const page = await visit(sample("share-1.txt"));
  await page.waitForSelector("#answer >> text=The model follows it to its end");
  await settled(page);
  assert.match(await position(page), /^step 3 of/);
  assert.deepEqual(await typedVerdicts(page), ["violated"]);
});

test("kept work of version 1 opens, and that of a later version is refused", async () => {
  const page = await visit("");
  await page.waitForSelector(".lessons");
  const store = (kept) =>
    page.evaluate(async ({ record, files }) => {
      await (await import("./keeping.js")).recent();
      const opening = indexedDB.open("statewalk");
      await new Promise((resolve) => (opening.onsuccess = resolve));
      const transaction = opening.result.transaction(["work", "files"], "readwrite");
      transaction.objectStore("work").put(record);
      transaction.objectStore("files").put({ id: record.id, files: files.map(({ name, text }) => new File([text], name)) });
      await new Promise((resolve) => (transaction.oncomplete = resolve));
      location.hash = `work=${record.id}`;
    }, kept);
  const kept = JSON.parse(sample("work-1.json"));
  await store(kept);
  await page.waitForSelector("#simulator");
  await settled(page);
  assert.equal(await position(page), "step 3 of 3");
  assert.deepEqual(await typedVerdicts(page), ["violated", "violated"]);
  await page.waitForSelector("#step .watch td >> text='6'");
  await page.waitForSelector("text=Filter: 1 hidden");
  await store({ ...kept, record: { ...kept.record, id: "later", version: 2 } });
  await page.waitForSelector(".alert >> text=it has version 2");
});

test("a saved trace and accepted findings of version 1 open", async () => {
  const page = await visit(kettle);
  await page.click('[data-check="unreachable-states"] button');
  await page.setInputFiles("#accepted", samplePath("accepted-1.json"));
  await page.waitForSelector(".findings >> text=Accepted: kept for the next model");
  await page.setInputFiles("#replay", samplePath("trace-1.json"));
  await page.waitForSelector("#answer >> text=The model follows it to its end");
  assert.match(await page.textContent("#step .values"), /water1 → 0/);
});
