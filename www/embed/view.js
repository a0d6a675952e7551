// The compact view of a report: a line for each verdict, which opens to its reason and its run.

import { h } from "./dom.js";
import { drawSequence } from "./sequence.js";

/** @import { Report } from "../protocol.js" */
/** @import { Whereabouts } from "./mms/load.js" */
/** @typedef {Report["results"][number]} Result */

/** More are in the workbench. */
const MOST_FINDINGS = 10;

const counted = (/** @type {number} */ count, /** @type {string} */ noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** The worst verdict. With nothing checked, nothing is known. */
export function overall(/** @type {Result[]} */ results) {
  const verdicts = results.map((result) => result.verdict);
  if (verdicts.includes("violated")) return "violated";
  return verdicts.length === 0 || verdicts.includes("unknown") ? "unknown" : "holds";
}

/**
 * @param {Report} report
 * @param {Required<Whereabouts> | undefined} source
 * @param {string | undefined} workbench The address that opens the same question there.
 */
export function reportView(report, source, workbench) {
  const [properties, builtIn] = [report.results.filter((each) => !each.check), report.results.filter((each) => each.check)];
  const telling = properties.find((each) => each.verdict === "violated") ?? properties.find((each) => each.trace);
  const parts = properties.map((result) => resultView(result, result === telling));
  if (builtIn.length > 0) {
    const held = builtIn.filter((result) => result.verdict === "holds").length;
    const title = summary(overall(builtIn), `Built-in checks: ${held} of ${builtIn.length} hold`);
    parts.push(h("details", { open: properties.length === 0 }, title, ...builtIn.map((result) => resultView(result, false))));
  }
  const errors = report.diagnostics.filter((each) => each.severity === "error" && !each.accepted);
  if (errors.length > 0) {
    parts.push(h("details", {}, h("summary", { className: "caution" }, `The model has ${counted(errors.length, "error")}`), findings(errors)));
  }
  return [...parts, footer(report, source, workbench)];
}

/**
 * @param {string} verdict
 * @param {string} name
 */
function summary(verdict, name) {
  return h("summary", {}, h("span", { className: `tag ${verdict}` }, verdict), name);
}

/**
 * @param {Result} result
 * @param {boolean} open
 */
function resultView(result, open) {
  const details = h("details", { open }, summary(result.verdict, result.name), h("p", {}, result.reason));
  Object.assign(details.dataset, { verdict: result.verdict }, result.check && { check: result.check });
  details.append(h("p", { className: "quiet" }, `${result.semantics} reading, ${counted(result.states, "state")}`));
  if (result.findings?.length) details.append(findings(result.findings));
  const trace = result.trace ?? result.findings?.find((finding) => finding.trace)?.trace;
  if (trace) {
    const place = details.appendChild(h("div"));
    const draw = () => drawSequence(place, trace).catch((error) => place.replaceChildren(`The run cannot be drawn: ${error.message}`));
    details.addEventListener("toggle", draw, { once: true });
  }
  return details;
}

/** @param {{ message: string, element: string }[]} found */
function findings(found) {
  const lines = found.slice(0, MOST_FINDINGS).map((each) => h("li", {}, each.message, " ", h("span", { className: "element" }, each.element)));
  if (found.length > MOST_FINDINGS) lines.push(h("li", { className: "quiet" }, `and ${found.length - MOST_FINDINGS} more`));
  return h("ul", {}, ...lines);
}

/**
 * @param {Report} report
 * @param {Required<Whereabouts> | undefined} source
 * @param {string | undefined} workbench
 */
function footer({ system, environment }, source, workbench) {
  const commit = source ? ` on commit ${source.commit} of ${source.ref} in ${source.project}, from ${new URL(source.mms).host}` : "";
  const facts = h("p", { className: "quiet" }, `${system ?? "The model"} was checked${commit}. ${environment?.description ?? ""}`);
  const link = workbench ? [h("a", { href: workbench, target: "_blank", rel: "noopener" }, "Open in Statewalk")] : [];
  return h("footer", {}, facts, ...link);
}

/**
 * A line that says what is going on, with a button that ends it.
 * @param {() => void} stop
 */
export function progressView(stop) {
  const words = h("span", { role: "status" });
  const line = h("p", { className: "working" }, h("span", { className: "spinner" }), words, h("button", { onclick: stop }, "Stop"));
  const tell = (/** @type {{ task: string, states?: number, elements?: number }} */ { task, states, elements }) => {
    const amount = states ? counted(states, "state") : elements && counted(elements, "element");
    words.textContent = amount ? `${task}: ${amount}` : task;
  };
  return { line, tell };
}

export const errorView = (/** @type {string} */ message) => h("p", { className: "refusal", role: "alert" }, message);
