// One model, searched in full by Spin and by the page's worker. Both get it through the product's own lowering.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { root } from "../browser/harness.js";

const PROPERTY = "always true";

/** @param {string} program @param {string[]} args @param {import("node:child_process").ExecFileSyncOptions} options */
const run = (program, args, options) => execFileSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 28, ...options });

/** @param {string} crate @param {string[]} args @param {string} [input] */
const cargoRun = (crate, args, input) => run("cargo", ["run", "--quiet", "--package", crate, "--", ...args], { cwd: root, input });

/**
 * Writes a model as MMS JSON, in a folder under target/.
 * @param {string} name
 * @param {string} sketch
 */
export function writeModel(name, sketch) {
  const folder = path.join(root, "target/bench", name);
  const file = path.join(folder, "model.json");
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, cargoRun("statewalk-sketch", [], sketch));
  return { folder, file };
}

/**
 * Writes the model, and its Promela beside it.
 * @param {string} name
 * @param {import("./families.js").Member} member
 */
export function prepare(name, { sketch, queue }) {
  const { folder, file } = writeModel(name, sketch);
  const promela = cargoRun("statewalk", ["export", file, "--to", "promela", "-p", PROPERTY, "--no-reduce"]);
  // As a user of Spin would. No family counts beyond a byte, and the numbers of states are compared.
  writeFileSync(path.join(folder, "model.pml"), promela.replace(/^(HIDDEN )?(int|short) /gm, "$1byte "));
  return { folder, file, queue };
}

/** @typedef {ReturnType<typeof prepare>} Prepared */

/**
 * Compiles Spin's verifier, and returns a function that runs it.
 * @param {Prepared} model
 * @param {"bfs" | "dfs"} order
 * @param {string} optimisation
 */
export function compileSpin({ folder: cwd, queue }, order, optimisation) {
  const breadthFirst = order === "bfs";
  run("spin", [`-DQUEUE=${queue}`, ...(breadthFirst ? ["-DHIDDEN="] : []), "-a", "-o2", "model.pml"], { cwd });
  const flags = ["-DSAFETY", "-DNOFAIR", "-DNOBOUNDCHECK", "-DNOREDUCE", ...(breadthFirst ? ["-DBFS"] : [])];
  run("cc", [optimisation, "-w", ...flags, "-o", order, "pan.c"], { cwd });
  /** @param {number} tableBits @param {number} depth */
  return (tableBits, depth) => {
    const output = run(path.join(cwd, order), [`-w${tableBits}`, `-m${depth}`, "-n"], { cwd });
    if (!output.includes("errors: 0") || /too small|not completed/.test(output)) throw new Error(output);
    const number = (/** @type {RegExp} */ pattern) => Number(output.match(pattern)?.[1]);
    return {
      // Spin also stores the state before the start.
      states: number(/(\d+) states, stored/) - 1,
      seconds: number(/elapsed time (\S+) seconds/),
    };
  };
}

/**
 * Checks the model in a new worker. The time includes starting it, reading the file and compiling.
 * @param {import("../browser/harness.js").Site} site
 * @param {{ file: string }} model
 * @param {object} [request] Its first property must hold.
 * @returns {Promise<{ states: number, seconds: number, bytes: number }>}
 */
export function searchInChromium(site, { file }, request = { properties: [PROPERTY], noReduce: true }) {
  const search = async ({ api, files }, asked) => {
    await api.runtime(true);
    let bytes = 0;
    // The worker's last message tells the size of its whole memory.
    globalThis.Worker = class extends Worker {
      constructor(...args) {
        super(...args);
        this.addEventListener("message", ({ data }) => (bytes = data.memoryBytes ?? bytes));
      }
    };
    const started = performance.now();
    const report = await api.verify({ files, ...asked });
    const seconds = (performance.now() - started) / 1000;
    if (report.results[0]?.verdict !== "holds") throw new Error(JSON.stringify(report));
    return { states: report.results[0].states, seconds, bytes };
  };
  return site.withFiles([file], search, request);
}

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @param {string[]} cells */
export const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

/** @param {string[]} headings */
export const printHeadings = (headings) => [headings, headings.map(() => "---")].forEach(printRow);
