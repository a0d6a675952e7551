// What is to be checked, as an address, attributes or a message give it.

import { Refusal } from "../verifier.js";

/** @import { Whereabouts } from "./mms/load.js" */

/** These may be given several times. As attributes, they hold one value a line. */
export const LISTS = ["model", "block", "property"];
export const NAMES = [...LISTS, "mms", "project", "ref", "commit", "system", "semantics"];

/**
 * @param {URLSearchParams} question
 * @param {string} name
 */
export const all = (question, name) => question.getAll(name).map((value) => value.trim()).filter(Boolean);

/**
 * @param {URLSearchParams} question
 * @param {string} name
 */
export const one = (question, name) => all(question, name).at(-1);

/**
 * @param {URLSearchParams} question
 * @returns {Whereabouts | undefined}
 */
export function whereabouts(question) {
  const [mms, project, ref, commit] = ["mms", "project", "ref", "commit"].map((name) => one(question, name));
  const blocks = all(question, "block");
  if (!project && blocks.length > 0) throw new Refusal("Name the project that holds the block: project=ID.");
  return project ? { mms, project, ref, commit, blocks } : undefined;
}

/** A block of MMS as a model's address, which the workbench takes like any other. */
export function modelAddress(/** @type {Whereabouts} */ { blocks, ...place }) {
  const pairs = [...Object.entries(place), ...blocks.map((id) => ["block", id])];
  return `mms:${new URLSearchParams(/** @type {string[][]} */ (pairs.filter(([, value]) => value)))}`;
}

/** What `modelAddress` was given. Nothing for any other address. */
export const inMms = (/** @type {string} */ address) =>
  address.startsWith("mms:") ? whereabouts(new URLSearchParams(address.slice("mms:".length))) : undefined;
