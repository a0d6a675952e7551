// embed.html: one <statewalk-verifier>, set by the frame's address or by messages from the page around it.
//
// Verdicts, and even the height, tell something of a model that the reader's login opened. So they go
// only to the origins that the deployment allows, and only those are listened to.

import { config } from "./config.js";
import { StatewalkVerifier } from "./element.js";
import { NAMES, all } from "./question.js";
import { errorView } from "./view.js";

const verifier = new StatewalkVerifier();
/** @type {unknown} Of the newest `statewalk:check`. Its answers carry it. */
let id;

const allowed = config().then(
  ({ allowedOrigins }) => new Set([location.origin, ...allowedOrigins].filter((origin) => origin !== "null")),
  (error) => {
    document.body.prepend(errorView(error.message));
    return new Set();
  },
);

/** A browser delivers a message only if the page around has the origin that it names. */
async function tell(/** @type {string} */ type, /** @type {object} */ content = {}) {
  const message = { type: `statewalk:${type}`, id, ...content };
  if (parent !== window) for (const origin of await allowed) parent.postMessage(message, origin);
}

/**
 * @param {(name: string) => unknown[]} valuesOf
 * @param {File[]} files
 */
function ask(valuesOf, files) {
  for (const name of NAMES) {
    const lines = valuesOf(name).map((value) => String(value).replace(/\s*\n\s*/g, " "));
    verifier.setAttribute(name, lines.join("\n"));
  }
  verifier.files = files;
}

/** The fragment reaches no server, and View Editor can change it without loading the frame again. */
function followAddress() {
  const question = new URLSearchParams(`${location.search.slice(1)}&${location.hash.slice(1)}`);
  id = undefined;
  ask((name) => all(question, name), []);
}

addEventListener("hashchange", followAddress);
addEventListener("message", async ({ origin, source, data }) => {
  if (source !== parent || !(await allowed).has(origin)) return;
  if (data?.type === "statewalk:stop") verifier.stop();
  if (data?.type !== "statewalk:check") return;
  id = data.id;
  const files = [data.files ?? []].flat();
  const unknown = Object.keys(data).find((key) => !["type", "id", "files", ...NAMES].includes(key));
  const mistake = unknown ? `A check has no field ${unknown}.` : !files.every((file) => file instanceof File) && "files must be a list of File objects.";
  ask((name) => (mistake ? [] : [data[name] ?? []].flat()), mistake ? [] : files);
  if (mistake) tell("error", { message: mistake });
});

const detail = (/** @type {Event} */ event) => /** @type {CustomEvent} */ (event).detail;
verifier.addEventListener("statewalk-progress", (event) => tell("progress", { progress: detail(event) }));
verifier.addEventListener("statewalk-report", (event) => tell("report", { report: detail(event) }));
verifier.addEventListener("statewalk-error", (event) => tell("error", detail(event)));

new ResizeObserver(() => {
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  tell("height", { height });
  // View Editor listens to no message, but a frame of its own origin can size itself.
  /** @type {HTMLElement | null} */ (frameElement)?.style.setProperty("height", `${height}px`);
}).observe(document.body);

followAddress();
document.body.replaceChildren(verifier);
tell("ready");
