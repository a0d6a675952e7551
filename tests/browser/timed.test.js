import assert from "node:assert/strict";
import { after, test } from "node:test";
import { searchInChromium, writeModel } from "../bench/contestants.js";
import { timedFamilies } from "../bench/timed-families.js";
import { Site } from "./harness.js";

const site = await Site.start();
after(() => site.stop());

for (const { name, make, small } of timedFamilies) {
  test(`${name} is proved with as many zones when every duration is a thousand times longer`, async () => {
    const zones = async (scale) => {
      const { sketch, property } = make(small, scale);
      return (await searchInChromium(site, writeModel(`${name}-${small}-${scale}`, sketch), { properties: [property] })).states;
    };
    const asWritten = await zones(1);
    assert.ok(asWritten > 10, `only ${asWritten} zones`);
    assert.equal(await zones(1000), asWritten);
  });
}
