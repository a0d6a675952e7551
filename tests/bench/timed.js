// Times the timed families in Chromium, as written and with longer durations: `make bench`, or `node tests/bench/timed.js`.

import { Site, corpus, needsCorpus } from "../browser/harness.js";
import { printHeadings, printRow, searchInChromium, writeModel } from "./contestants.js";
import { timedFamilies, twoSpeeds } from "./timed-families.js";

const SCALE = 1000;
const MISSION = ["always battery >= 39 && battery <= 100", "reachable battery < 40", "earliest battery < 40", "earliest data <= 0"];

/** @param {{ states: number, seconds: number }} measured */
const cells = ({ states, seconds }) => [states.toLocaleString("en"), `${seconds.toFixed(2)} s`];

const site = await Site.start();
try {
  printHeadings(["model", "zones", "time", `zones, durations × ${SCALE}`, "time"]);
  for (const { name, make, large } of [...timedFamilies, twoSpeeds]) {
    const row = [`${name}-${large}`];
    for (const scale of [1, SCALE]) {
      const { sketch, property } = make(large, scale);
      row.push(...cells(await searchInChromium(site, writeModel(`${row[0]}-${scale}`, sketch), { properties: [property] })));
    }
    printRow(row);
  }
  console.log(needsCorpus.skip ? `\nMission is skipped: ${needsCorpus.skip}.` : "");
  if (!needsCorpus.skip) {
    printHeadings(["Mission", "zones", "time", "the worker's memory"]);
    const file = corpus("sysml1/cookbook/SimulatingBehaviorSimpleSC.mdzip");
    for (const property of MISSION) {
      const measured = await searchInChromium(site, { file }, { system: "Mission", properties: [property] });
      printRow([`\`${property}\``, ...cells(measured), `${Math.round(measured.bytes / 2 ** 20)} MB`]);
    }
  }
} finally {
  await site.stop();
}
