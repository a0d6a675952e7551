// Times Spin and Statewalk side by side: `make bench`, or `node tests/bench/spin.js [FAMILY]...`.

import { Site } from "../browser/harness.js";
import { compileSpin, prepare, searchInChromium } from "./contestants.js";
import { families } from "./families.js";

const RUNS = 3;

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Tries both orders of search, with a table of about one and of about four slots for each state.
 * @param {import("./contestants.js").Prepared} model
 * @param {number} states
 */
function fastestSpin(model, states) {
  const bits = Math.ceil(Math.log2(states));
  const settings = ["bfs", "dfs"].flatMap((order) => {
    const spin = compileSpin(model, order, "-O2");
    return [bits, bits + 2].map((tableBits) => ({ flags: `${order} -w${tableBits}`, run: () => spin(tableBits, states + 1000) }));
  });
  return settings.map((setting) => ({ ...setting, ...setting.run() })).sort((a, b) => a.seconds - b.seconds)[0];
}

/** @param {Site} site @param {string} name @param {import("./families.js").Member} member */
async function compare(site, name, member) {
  const model = prepare(name, member);
  const { states, bytes } = await searchInChromium(site, model);
  const spin = fastestSpin(model, states);
  if (spin.states !== states) throw new Error(`${name}: Spin stores ${spin.states} states, and Statewalk ${states}.`);
  const [theirs, ours] = [[], []];
  for (let round = 0; round < RUNS; round += 1) {
    theirs.push(spin.run().seconds);
    ours.push((await searchInChromium(site, model)).seconds);
  }
  const times = [median(theirs), median(ours)].map((seconds) => `${seconds.toFixed(2)} s`);
  const ratio = (median(theirs) / median(ours)).toFixed(1);
  return [name, states.toLocaleString("en"), spin.flags, ...times, ratio, (bytes / states).toFixed(1)];
}

/** @param {string[]} cells */
const print = (cells) => console.log(`| ${cells.join(" | ")} |`);

const wanted = process.argv.slice(2);
const site = await Site.start();
try {
  const headings = ["model", "states", "Spin's best", "Spin", "Statewalk", "times as fast", "bytes a state"];
  [headings, headings.map(() => "---")].forEach(print);
  for (const { name, make, large } of families.filter(({ name }) => wanted.length === 0 || wanted.includes(name))) {
    for (const size of large) print(await compare(site, [name, ...size].join("-"), make(...size)));
  }
} finally {
  await site.stop();
}
