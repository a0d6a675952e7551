// Reading a block from MMS, and where its login goes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { deploy, signIn, verdictIn } from "./deployment.js";
import { Site, root } from "./harness.js";
import { Mms, PROJECT, TOKEN } from "./mms.js";

const BLOCK = `project=${PROJECT}&block=Mission`;
let site;
before(async () => (site = await Site.start()));
after(() => site.stop());

/** An MMS, and Statewalk on the origin of a View Editor in which the reader may be signed in. */
async function scene(t, { version = 4, token = TOKEN, config } = {}) {
  const mms = await Mms.start(version);
  const home = await deploy({ config: config?.(mms), files: { "/config/config.json": { apiUrl: mms.url }, "/blank.html": "<p>" } });
  const page = await site.open("blank.html");
  page.setDefaultTimeout(60_000);
  t.after(() => Promise.all([page.close(), mms.stop(), home.stop()]));
  await page.goto(`${home.origin}/blank.html`);
  if (token) await page.evaluate(([key, token]) => localStorage.setItem(key, token), [version === 3 ? "ticket" : "token", token]);
  const embed = async (question) => (await page.goto("about:blank"), page.goto(`${home.url}embed.html#${question}`));
  const alert = async (question) => (await embed(question), page.getByRole("alert").textContent());
  const load = (whereabouts) =>
    page.evaluate(async (whereabouts) => {
      const { loadBlock } = await import("/statewalk/embed/mms/load.js");
      const { file, ...rest } = await loadBlock(whereabouts, { signal: new AbortController().signal, onProgress() {} });
      return { ...rest, ...JSON.parse(await file.text()) };
    }, { project: PROJECT, blocks: ["Mission"], ...whereabouts });
  return { mms, home, page, embed, alert, load };
}

const mms3 = (mms) => ({ mms: { url: mms.url, storedLogin: "ticket" } });

test("the workbench's snippet, compiled by AngularJS, checks the document's commit with View Editor's login", async (t) => {
  const { mms, home, page } = await scene(t);
  await page.goto(home.url);
  await page.getByRole("button", { name: "Open from MMS" }).click();
  await page.getByLabel("Project id").fill(PROJECT);
  await page.getByLabel("Block id").fill("Mission");
  await page.keyboard.press("Enter");
  await page.waitForSelector('[data-verdict="violated"]:not([data-check])');
  assert.match(await page.textContent("main"), /Mission at commit c2/);
  await page.getByRole("button", { name: "Embed" }).click();
  const snippet = await page.getByLabel("Snippet").inputValue();

  home.files["/angular.js"] = readFileSync(path.join(root, "node_modules/angular/angular.min.js"), "utf8");
  home.files["/index.html"] = `<!doctype html><script src="angular.js"></script><main ng-app="editor"></main><script>
    heard = []; onmessage = ({ data }) => heard.push(data);
    angular.module("editor", []).config(["$sceProvider", (sce) => sce.enabled(false)]).run(["$rootScope", "$compile", (scope, compile) => {
      scope.$ctrl = { projectId: "${PROJECT}", refId: "master", commitId: "latest" };
      goTo = (commitId) => scope.$apply(() => (scope.$ctrl.commitId = commitId));
      angular.element(document.body).append(compile(${JSON.stringify(snippet)})(scope));
    }]);</script>`;
  await page.goto(home.origin);
  const frame = page.frameLocator("iframe");
  assert.equal(await verdictIn(frame), "violated");
  await frame.getByText("At the last step").waitFor();
  await frame.getByText(/on commit c2 of master/).waitFor();
  await page.waitForFunction(() => {
    const frame = document.querySelector("iframe");
    return Math.abs(frame.clientHeight - frame.contentDocument.body.offsetHeight) <= 1;
  });
  await page.evaluate(() => window.goTo("c1"));
  await frame.getByText(/on commit c1 of master/).waitFor();
  assert.equal(await verdictIn(frame), "holds");

  const told = JSON.stringify(await page.evaluate(() => window.heard));
  assert.match(told, /"commit":"c1"/);
  const exposed = [told, snippet, await frame.getByRole("link").getAttribute("href"), ...mms.requests.map((request) => request.url)];
  assert.deepEqual(exposed.filter((text) => text.includes(TOKEN)), []);
  assert.deepEqual(mms.requests.filter(({ method, path }) => method === "POST" && !path.endsWith("/search")), []);
});

for (const version of [3, 4]) {
  test(`MMS ${version} gives a block whole, with what it needs of mounted projects and no more`, async (t) => {
    const { mms, load } = await scene(t, { version, config: version === 3 ? mms3 : undefined });
    const [newest] = mms.commits;
    const needed = newest.elements.map(({ id }) => id).filter((id) => !/^(run|verification)/.test(id));
    const isMounted = ({ id }) => /^(ReceivedPackets|signals)/.test(id);
    mms.mounted = newest.elements.filter(isMounted);
    newest.elements = [
      ...newest.elements.filter((each) => !isMounted(each)),
      { id: "other", type: "Class", ownerId: "structure" },
      { id: "uses", type: "Usage", ownerId: "structure", clientIds: ["Commands"], supplierIds: ["Status"] },
      { id: "unused", type: "Usage", ownerId: "structure", clientIds: ["other"], supplierIds: ["Status"] },
      { id: "unit", type: "ElementTaggedValue", ownerId: "run", tagDefinitionId: "_17_0_2_4_e9b034a_1375243667590_937487_3242" },
    ];
    const { elements, system, source } = await load();
    assert.deepEqual(elements.map(({ id }) => id).sort(), [...needed, "uses", "unit", "run", "verification"].sort());
    assert.deepEqual([system, source.commit], ["Structure::Mission", "c2"]);
    assert.ok(mms.requests.every(({ url }) => !url.includes(TOKEN)));
  });
}

test("a commit made during the reading is not mixed in", async (t) => {
  const { mms, load } = await scene(t);
  const renamed = mms.commits[0].elements.map((each) => ({ ...each, name: "renamed" }));
  mms.intercept = () => void (mms.requests.length === 4 && mms.commits.unshift({ id: "c3", elements: renamed }));
  const { elements, source } = await load();
  assert.deepEqual([source.commit, mms.commits.length, elements.filter(({ name }) => name === "renamed")], ["c2", 3, []]);
});

test("away from View Editor, MMS 3 asks for a login and stores none", async (t) => {
  const { page, alert } = await scene(t, { version: 3, token: null, config: mms3 });
  assert.match(await alert(BLOCK), /needs a login \(401\)/);
  await signIn(page, "wrong");
  await page.getByText("did not accept this user name and password").waitFor();
  await signIn(page);
  assert.equal(await verdictIn(page), "violated");
  assert.equal(await page.evaluate(() => localStorage.length + sessionStorage.length + document.cookie.length), 0);
});

test("an address from a link gets no login, unless the reader types it", async (t) => {
  const { mms, page, alert } = await scene(t);
  const other = await Mms.start();
  t.after(other.stop);
  assert.match(await alert(`${BLOCK}&mms=${other.url}`), /needs a login/);
  assert.equal(await page.getByLabel("MMS address").inputValue(), "");
  await signIn(page);
  await page.getByText("The address of an MMS starts with").waitFor();
  assert.deepEqual(other.requests.map(({ method, headers }) => [method, headers.authorization]), [["GET", undefined]]);

  await page.getByLabel("MMS address").fill(`${other.url}/`);
  await signIn(page);
  assert.equal(await verdictIn(page), "violated");
  assert.deepEqual(mms.requests, []);
});

test("a redirect is not followed, and an id cannot leave its route", async (t) => {
  const { mms, alert } = await scene(t);
  assert.match(await alert("project=..&block=Mission"), /is not the id of a project/);
  assert.deepEqual(mms.requests, []);
  mms.intercept = (_, response) => response.writeHead(307, { location: "/elsewhere" }).end();
  assert.match(await alert(BLOCK), /redirect, which is not followed/);
  assert.equal(mms.requests.length, 1);
});

test("each failure names its cause", async (t) => {
  const { mms, home, page, alert } = await scene(t);
  assert.match(await alert("project=PROJECT-closed&block=Mission"), /does not let you read this project \(403\)/);
  assert.match(await alert("project=PROJECT-none&block=Mission"), /no such project, ref or commit \(404\)/);
  assert.match(await alert(`${BLOCK}&commit=c9`), /no such project, ref or commit \(404\)/);
  assert.match(await alert(`project=${PROJECT}&block=Nothing`), /no element Nothing/);
  await page.evaluate(() => localStorage.setItem("token", "expired"));
  assert.match(await alert(BLOCK), /no longer accepts your login \(401\)/);
  mms.allowsOtherOrigins = false;
  assert.match(await alert(BLOCK), /CORS/);
  Object.assign(mms, { allowsOtherOrigins: true, intercept: () => true });
  home.files["/statewalk/config.json"] = { mms: { url: mms.url }, timeoutSeconds: 0.2 };
  assert.match(await alert(BLOCK), /did not answer within 0.2 s/);
});
