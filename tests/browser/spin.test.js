import assert from "node:assert/strict";
import { after, test } from "node:test";
import { compileSpin, prepare, searchInChromium } from "../bench/contestants.js";
import { families } from "../bench/families.js";
import { Site } from "./harness.js";

const site = await Site.start();
after(() => site.stop());

for (const { name, make, small } of families) {
  test(`Spin and the worker find the same number of states in a small ${name}`, async () => {
    const model = prepare(name, make(...small));
    const { states } = await searchInChromium(site, model);
    assert.ok(states > 100, `only ${states} states`);
    for (const order of ["bfs", "dfs"]) assert.equal(compileSpin(model, order, "-O0")(16, 100_000).states, states);
  });
}
