// Times Spin and Statewalk side by side: `make bench`, or `node tests/bench/spin.js [FAMILY]...`.

import { Site } from "../browser/harness.js";
import { compileSpin, median, prepare, printHeadings, printRow, searchInChromium } from "./contestants.js";
import { families } from "./families.js";

const RUNS = 3;

/** @typedef {{ order: "bfs" | "dfs", spareBits: number }[]} Settings */

/**
 * Both orders of search, with tables of at least one and at least four slots for each state.
 * @type {Settings}
 */
const SETTINGS = ["bfs", "dfs"].flatMap((order) => [0, 2].map((spareBits) => ({ order, spareBits })));

/**
 * @param {import("./contestants.js").Prepared} model
 * @param {number} states
 * @param {Settings} settings
 */
function fastestSpin(model, states, settings) {
  const compiled = {};
  const trials = settings.map((setting) => {
    const spin = (compiled[setting.order] ??= compileSpin(model, setting.order, "-O2"));
    const bits = Math.ceil(Math.log2(states)) + setting.spareBits;
    // Depth first, Spin sets aside a stack of this depth before it begins.
    const run = () => spin(bits, states + 1000);
    return { setting, flags: `${setting.order} -w${bits}`, run, ...run() };
  });
  return trials.sort((a, b) => a.seconds - b.seconds)[0];
}

/**
 * @param {string} name
 * @param {import("./families.js").Member} member
 * @param {Settings} settings
 * @param {number} fixedBytes What a worker takes for next to no states.
 */
async function compare(name, member, settings, fixedBytes) {
  const model = prepare(name, member);
  const { states, bytes, seconds } = await searchInChromium(site, model);
  const spin = fastestSpin(model, states, settings);
  if (spin.states !== states) throw new Error(`${name}: Spin stores ${spin.states} states, and Statewalk ${states}.`);
  const [theirs, ours] = [[spin.seconds], [seconds]];
  for (let round = 1; round < RUNS; round += 1) {
    theirs.push(spin.run().seconds);
    ours.push((await searchInChromium(site, model)).seconds);
  }
  const times = [median(theirs), median(ours)].map((seconds) => `${seconds.toFixed(2)} s`);
  const ratio = (median(theirs) / median(ours)).toFixed(1);
  const memory = [`${Math.round(bytes / 1e6)} MB`, ((bytes - fixedBytes) / states).toFixed(1)];
  printRow([name, states.toLocaleString("en"), spin.flags, ...times, ratio, ...memory]);
  return spin.setting;
}

const wanted = process.argv.slice(2);
const site = await Site.start();
try {
  const headings = ["model", "states", "Spin's best", "Spin", "Statewalk", "times as fast", "worker", "bytes a state"];
  printHeadings(headings);
  for (const { name, make, small, large } of families.filter(({ name }) => wanted.length === 0 || wanted.includes(name))) {
    const { bytes } = await searchInChromium(site, prepare(name, make(...small)));
    // The setting that wins on a family's first member serves for its larger ones.
    let settings = SETTINGS;
    for (const size of large) settings = [await compare([name, ...size].join("-"), make(...size), settings, bytes)];
  }
} finally {
  await site.stop();
}
