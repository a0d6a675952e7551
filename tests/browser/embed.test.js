// The embedded view, the custom element and their messages.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { deploy, hostPage, verdictIn } from "./deployment.js";
import { Site, example, root } from "./harness.js";

const VIEW = "embed.html#model=examples/spacecraft.json";
let site;
before(async () => (site = await Site.start()));
after(() => site.stop());

/** A host on one origin, and a deployment on another. */
async function scene(t, { isAllowed = true, headers } = {}) {
  const host = await deploy();
  const home = await deploy({ config: { allowedOrigins: isAllowed ? [host.origin] : [] }, headers });
  const page = await site.open("blank.html");
  t.after(() => Promise.all([page.close(), host.stop(), home.stop()]));
  const show = (html) => ((host.files["/index.html"] = html), page.goto(host.origin));
  const heard = async (type) => (await page.waitForFunction((type) => window.heard.findLast((each) => each.type === type), type)).jsonValue();
  return { host, home, page, show, heard, frame: page.frameLocator("iframe") };
}

const send = (page, message, text) =>
  page.evaluate(([message, text]) => frames[0].postMessage({ ...message, ...(text && { files: [new File([text], "m.json")] }) }, "*"), [message, text]);

test("a sandboxed frame on another origin fits its width, tells its height and answers its host", async (t) => {
  const { home, page, show, heard, frame } = await scene(t, { headers: { "access-control-allow-origin": "*" } });
  await show(hostPage(home.url + VIEW, 'sandbox="allow-scripts"'));
  assert.equal(await verdictIn(frame), "violated");
  await frame.getByText("At the last step").waitFor();
  assert.ok(await frame.locator("html").evaluate((html) => html.scrollWidth <= html.clientWidth));
  await page.waitForFunction(() => window.heard.some(({ height }) => height > 380));
  assert.match(await frame.getByRole("link").getAttribute("href"), /index\.html\?model=http.*spacecraft\.json/);

  await page.evaluate(() => (window.heard = []));
  const name = '<img src="x">';
  const fixed = readFileSync(example("spacecraft-fixed.json"), "utf8").replace('"Transmitting on a low battery"', JSON.stringify(name));
  await send(page, { type: "statewalk:check", id: 7 }, fixed);
  const { id, report } = await heard("statewalk:report");
  assert.deepEqual([id, report.results[0].verdict], [7, "holds"]);
  await frame.locator("summary", { hasText: name }).waitFor();
  await send(page, { type: "statewalk:check", id: 8, properties: ["never x"] });
  assert.match((await heard("statewalk:error")).message, /no field properties/);
});

test("a host that the deployment does not allow is neither heard nor told anything", async (t) => {
  const { home, page, show, frame } = await scene(t, { isAllowed: false });
  await show(hostPage(home.url + VIEW));
  assert.equal(await verdictIn(frame), "violated");
  await frame.locator("html").evaluate(() => addEventListener("message", () => setTimeout(() => (document.title = "delivered"))));
  await send(page, { type: "statewalk:check", model: "examples/spacecraft-fixed.json" });
  await page.frames()[1].waitForFunction(() => document.title === "delivered");
  assert.equal(await frame.locator("statewalk-verifier").getAttribute("model"), "examples/spacecraft.json");
  assert.deepEqual(await page.evaluate(() => window.heard), []);
});

test("several elements on a page check by themselves, and again when an attribute changes", async (t) => {
  const { page, show } = await scene(t);
  const never = "never spacecraft.Transmitting && spacecraft.battery < 80";
  await show(`<script type="module" src="statewalk/embed/element.js"></script>
    <script>heard = []; for (const name of ["report", "error"]) addEventListener("statewalk-" + name, (event) => heard.push(event.target.id + " " + name))</script>
    <statewalk-verifier id="a" model="statewalk/examples/spacecraft.json" property="${never}"></statewalk-verifier>
    <statewalk-verifier id="b" model="statewalk/examples/spacecraft.json" property="reachable spacecraft.Transmitting\nalways spacecraft.battery <= 100"></statewalk-verifier>
    <statewalk-verifier id="c" model="missing.json"></statewalk-verifier>`);
  await page.waitForFunction(() => window.heard.length === 3);
  assert.deepEqual((await page.evaluate(() => window.heard)).sort(), ["a report", "b report", "c error"]);
  assert.deepEqual(await page.$$eval("statewalk-verifier", (all) => all.map((each) => each.report?.results.map(({ verdict }) => verdict).join())), ["violated", "holds,holds", undefined]);
  await page.$eval("#b", (element) => element.setAttribute("property", "never spacecraft.Transmitting"));
  await page.waitForSelector('#b[data-verdict="violated"]');
});

test("both pages work under the policy that docs/embedding.md gives", async (t) => {
  const [, policy] = readFileSync(path.join(root, "docs/embedding.md"), "utf8").match(/Content-Security-Policy: ([^`]*?)\n\n/);
  const { home, page } = await scene(t, { headers: { "content-security-policy": policy.replace(/ https:[^;]*/g, "").replace(/\s+/g, " ") } });
  const violations = [];
  await page.exposeFunction("violated", (what) => violations.push(what));
  await page.addInitScript(() => addEventListener("securitypolicyviolation", (event) => window.violated(`${event.violatedDirective} ${event.blockedURI}`)));
  for (const address of [VIEW, "?model=examples/spacecraft.json"]) {
    await page.goto(home.url + address);
    await page.getByText("At the last step").first().waitFor();
    assert.deepEqual(violations, [], address);
  }
  await page.waitForSelector("svg.drawing [data-key]");
  await page.setInputFiles("#open", example("lessons/race.sysml"));
  await page.getByRole("button", { name: "Text", exact: true }).click();
  await page.waitForSelector(".cm-content");
  assert.deepEqual(violations, []);
});
