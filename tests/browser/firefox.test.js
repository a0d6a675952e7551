// The main path in Firefox, driven through WebDriver BiDi.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { deploy } from "./deployment.js";
import { findProgram, root } from "./harness.js";

test("Firefox checks the first example: on the site, in the single file and embedded", async (t) => {
  const home = await deploy();
  t.after(home.stop);
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: findProgram("FIREFOX", "firefox-esr"), timeout: 120_000 });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.setViewport({ width: 1400, height: 900 });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));

  for (const address of [home.url, pathToFileURL(path.join(root, "dist/statewalk.html")).href]) {
    await page.goto(address);
    await page.locator(".examples a").click();
    await page.waitForSelector('[data-verdict="violated"]:not([data-check])');
    await page.waitForSelector("#diagram .conclusion");
    await page.waitForSelector("svg.drawing [data-key]");
    assert.match(await page.$eval("#step", (step) => step.textContent), /battery[^a-z]*79/);
  }
  await page.goto(`${home.url}embed.html#model=examples/spacecraft.json`);
  await page.waitForSelector('statewalk-verifier[data-verdict="violated"]');
  await page.waitForFunction(() => document.querySelector("statewalk-verifier").shadowRoot.querySelector(".conclusion"));
  assert.deepEqual(errors, []);
});
