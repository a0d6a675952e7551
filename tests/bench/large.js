// Opens a large project in the page: `make bench`, or `node tests/bench/large.js [MEGABYTES]...`.

import { closeSync, mkdirSync, openSync, rmSync, writeSync } from "node:fs";
import path from "node:path";
import { root, Site } from "../browser/harness.js";
import { drop, settled } from "../browser/user.js";
import { printHeadings, printRow } from "./contestants.js";

const STATES = 20;

/** An id as long as Cameo's. @param {number} block @param {string} role */
const id = (block, role) => `_19_0_3_8e4028e_1596000${block}_${role}`;

/** A block whose machine is a ring of states, with guards and effects. @param {number} block */
function blockOf(block) {
  const ring = Array.from({ length: STATES }, (_, at) => {
    const [state, next, own] = [`s${at}`, `s${(at + 1) % STATES}`, `t${at}`].map((role) => id(block, role));
    return `
      <subvertex xmi:type='uml:State' xmi:id='${state}' name='State ${at}' visibility='public'/>
      <transition xmi:type='uml:Transition' xmi:id='${own}' visibility='public' source='${state}' target='${next}' guard='${own}g'>
        <ownedRule xmi:type='uml:Constraint' xmi:id='${own}g'>
          <specification xmi:type='uml:OpaqueExpression' xmi:id='${own}s'><body>level &lt; 100</body><language>JavaScript</language></specification>
        </ownedRule>
        <effect xmi:type='uml:OpaqueBehavior' xmi:id='${own}e'><body>level = ${at}</body><language>JavaScript</language></effect>
        <trigger xmi:type='uml:Trigger' xmi:id='${own}t' visibility='public' event='event'/>
      </transition>`;
  });
  return `
  <packagedElement xmi:type='uml:Class' xmi:id='${id(block, "b")}' name='Block ${block}' classifierBehavior='${id(block, "m")}'>
    <ownedAttribute xmi:type='uml:Property' xmi:id='${id(block, "a")}' name='level'/>
    <ownedBehavior xmi:type='uml:StateMachine' xmi:id='${id(block, "m")}' name='Modes'><region xmi:type='uml:Region' xmi:id='${id(block, "r")}'>
      <subvertex xmi:type='uml:Pseudostate' xmi:id='${id(block, "i")}'/>
      <transition xmi:type='uml:Transition' xmi:id='${id(block, "it")}' source='${id(block, "i")}' target='${id(block, "s0")}'/>${ring.join("")}
    </region></ownedBehavior>
  </packagedElement>`;
}

/** Cameo XMI that is nothing but state machines, the first of which is run. @param {string} file @param {number} bytes */
function writeProject(file, bytes) {
  const out = openSync(file, "w");
  let size = writeSync(out, `<xmi:XMI xmlns:uml='http://www.omg.org/spec/UML/20131001' xmlns:xmi='http://www.omg.org/spec/XMI/20131001' xmlns:sim='sim'>
<uml:Model xmi:type='uml:Model' xmi:id='model' name='Model'>
  <packagedElement xmi:type='uml:Signal' xmi:id='signal' name='Next'/>
  <packagedElement xmi:type='uml:SignalEvent' xmi:id='event' signal='signal'/>
  <packagedElement xmi:type='uml:Class' xmi:id='run' name='Run'/>`);
  for (let block = 0; size < bytes; block += 1) size += writeSync(out, blockOf(block));
  size += writeSync(out, `</uml:Model><sim:SimulationConfig xmi:id='config' base_Class='run' executionTarget='${id(0, "b")}'/></xmi:XMI>`);
  closeSync(out);
  return size;
}

/** Keeps the size of the memory of each worker that lives, and the most that they came to together. */
function watchWorkers() {
  const living = new Map();
  globalThis.mostBytes = 0;
  globalThis.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => {
        living.set(this, data.memoryBytes ?? living.get(this) ?? 0);
        globalThis.mostBytes = Math.max(globalThis.mostBytes, [...living.values()].reduce((sum, bytes) => sum + bytes));
      });
    }

    terminate() {
      living.delete(this);
      super.terminate();
    }
  };
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [20, 200];
const file = path.join(root, "target/bench/large.xml");
mkdirSync(path.dirname(file), { recursive: true });
const site = await Site.start();
try {
  printHeadings(["project", "drop to verdicts", "all workers' memory", "times the file"]);
  for (const megabytes of sizes) {
    const size = writeProject(file, megabytes * 1e6);
    const page = await site.open("blank.html");
    await page.addInitScript(watchWorkers);
    await page.goto(site.url);
    const started = performance.now();
    await drop(page, [file]);
    await page.waitForSelector('[data-check="deadlock"][data-verdict="holds"]');
    await settled(page);
    const seconds = (performance.now() - started) / 1000;
    const bytes = await page.evaluate(() => globalThis.mostBytes);
    printRow([`${megabytes} MB`, `${seconds.toFixed(1)} s`, `${Math.round(bytes / 1e6)} MB`, (bytes / size).toFixed(1)]);
    await page.close();
  }
} finally {
  await site.stop();
  rmSync(file, { force: true });
}
