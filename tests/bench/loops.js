// Times the loop check beside networkx, from file to answer: `make bench`, or `node tests/bench/loops.js [TANKS]...`.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { root, Site } from "../browser/harness.js";
import { graphml, ssd, TANK_FMU, xmi } from "./cascades.js";
import { median, printHeadings, printRow } from "./contestants.js";

const RUNS = 3;
const folder = path.join(root, "target/bench/cascades");
const cache = process.env.STATEWALK_CACHE ?? path.join(process.env.XDG_CACHE_HOME ?? path.join(homedir(), ".cache"), "statewalk");

/** @typedef {{ seconds: number, loops: number[], ordered: number }} Answer */

/** @param {string} name @param {string} text */
function write(name, text) {
  writeFileSync(path.join(folder, name), text);
  return path.join(folder, name);
}

/**
 * `seconds` leaves out starting Python and importing networkx, and `wholeSeconds` counts them.
 * @param {string} file
 * @returns {Answer & { wholeSeconds: number }}
 */
function networkx(file) {
  const started = performance.now();
  const said = execFileSync(path.join(cache, "python/bin/python"), [path.join(root, "tests/peers/loops.py"), "time", file]);
  return { ...JSON.parse(said.toString()), wholeSeconds: (performance.now() - started) / 1000 };
}

/**
 * The time includes starting a worker, reading the files, and parsing the report in the page.
 * @param {string[]} paths
 * @returns {Promise<Answer>}
 */
function statewalk(paths) {
  return site.withFiles(paths, async ({ api, files }) => {
    await api.runtime(true);
    const started = performance.now();
    const report = await new api.Verifier(files).validate();
    const seconds = (performance.now() - started) / 1000;
    const order = report.architectures[0].orders.find((each) => each.phase === "step");
    return { seconds, loops: report.loops.map((each) => each.ports.length), ordered: order?.ports.length ?? 0 };
  });
}

/** @param {Answer} answer @param {number} ports @param {boolean} looping */
function expect({ loops, ordered }, ports, looping) {
  const [got, wanted] = [[loops, ordered], looping ? [[ports], 0] : [[], ports]].map((each) => JSON.stringify(each));
  if (got !== wanted) throw new Error(`The loops and the length of the order are ${got}, not ${wanted}.`);
}

/** @param {import("./cascades.js").Cascade} cascade */
async function compare(cascade) {
  const { tanks, looping } = cascade;
  const graph = write("cascade.graphml", graphml(cascade));
  const others = [[write("cascade.ssd", ssd(cascade)), write("tank.xml", TANK_FMU)], [write("cascade.xmi", xmi(cascade))]];
  const rounds = [];
  for (let round = 0; round < RUNS; round += 1) {
    const [theirs, ours] = [networkx(graph), await statewalk([graph])];
    // Of the 2n + 7 ports, only the source is off the loop.
    for (const answer of [theirs, ours]) expect(answer, 2 * tanks + 6, looping);
    const times = [theirs.seconds, theirs.wholeSeconds, ours.seconds];
    for (const files of others) {
      const answer = await statewalk(files);
      // An FMU's port counts only if it is connected.
      expect(answer, 2 * tanks - (!looping && files === others[0] ? 2 : 0), looping);
      times.push(answer.seconds);
    }
    rounds.push(times);
  }
  const times = rounds[0].map((_, column) => median(rounds.map((round) => round[column])));
  const ratios = [times[0], times[1]].map((seconds) => (seconds / times[2]).toFixed(1));
  const [inside, whole, ours, ...rest] = times.map((seconds) => `${(seconds * 1000).toFixed(0)} ms`);
  printRow([tanks.toLocaleString("en"), looping ? "yes" : "no", inside, whole, ours, ...ratios, ...rest]);
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 1000, 10_000, 100_000];
mkdirSync(folder, { recursive: true });
const site = await Site.start();
try {
  printHeadings(["tanks", "loop", "networkx", "with start-up", "Statewalk", "times as fast", "with start-up", "as SSP", "as INTO-SysML"]);
  for (const tanks of sizes) for (const looping of [false, true]) await compare({ tanks, looping });
} finally {
  await site.stop();
}
