// <statewalk-verifier>: a live verdict and its sequence diagram, for any page. See docs/embedding.md.

import * as assets from "../assets.js";
import { Refusal, fetchFile, verify } from "../verifier.js";
import { h, style } from "./dom.js";
import { LISTS, NAMES, all, modelAddress, one, whereabouts } from "./question.js";
import { errorView, overall, progressView, reportView } from "./view.js";

/** @import { Report, Request } from "../protocol.js" */
/** @import { Loaded } from "./mms/load.js" */

/** @typedef {{ task: string, states?: number, elements?: number }} Progress */
/** @typedef {Report & { source?: Loaded["source"] }} SourcedReport */

export class StatewalkVerifier extends HTMLElement {
  static observedAttributes = NAMES;

  #root = this.attachShadow({ mode: "open" });
  /** @type {File[]} */
  #files = [];
  /** @type {AbortController | undefined} Of the newest check. What an older one says is ignored. */
  #current;
  #isDue = false;
  /** @type {SourcedReport | undefined} */
  #report;

  /** A model to check in place of the attributes' own. */
  get files() {
    return this.#files;
  }

  set files(files) {
    this.#files = [...files];
    this.check();
  }

  /** The finished check's report. */
  get report() {
    return this.#report;
  }

  connectedCallback() {
    // A script may have set `files` before the element was defined.
    if (Object.hasOwn(this, "files")) {
      this.#files = [...this.files];
      Reflect.deleteProperty(this, "files");
    }
    this.check();
  }

  disconnectedCallback() {
    this.#drop();
  }

  attributeChangedCallback(/** @type {string} */ _name, /** @type {string | null} */ before, /** @type {string | null} */ after) {
    if (before !== after) this.check();
  }

  /** Loads and checks the model again. Changes made together cause one check. */
  check() {
    this.#drop();
    if (this.#isDue) return;
    this.#isDue = true;
    queueMicrotask(() => {
      this.#isDue = false;
      if (this.isConnected) this.#run();
    });
  }

  /** Ends the check. What is undecided is reported as unknown. */
  stop() {
    this.#current?.abort(new Refusal("The check was stopped."));
  }

  #drop() {
    this.stop();
    this.#current = this.#report = undefined;
    this.removeAttribute("data-verdict");
  }

  async #run() {
    const run = (this.#current = new AbortController());
    const show = (/** @type {Node[]} */ ...parts) => void (run === this.#current && this.#root.replaceChildren(...parts));
    const emit = (/** @type {string} */ name, /** @type {object} */ detail) =>
      run === this.#current && this.dispatchEvent(new CustomEvent(`statewalk-${name}`, { detail, bubbles: true, composed: true }));
    const { line, tell } = progressView(() => this.stop());
    const onProgress = (/** @type {Progress} */ progress) => {
      if (!line.isConnected) show(line);
      tell(progress);
      emit("progress", progress);
    };

    const question = this.#question();
    try {
      await style(this.#root);
      if (this.#files.length === 0 && !["model", "project", "block"].some((name) => one(question, name))) {
        return show(h("p", { className: "quiet" }, "No model is given yet."));
      }
      onProgress({ task: "Loading the model" });
      const { files, system, source } = await this.#load(question, run.signal, onProgress, show);
      /** @type {Request} */
      const request = {
        system: one(question, "system") ?? system,
        properties: all(question, "property"),
        semantics: /** @type {Request["semantics"]} */ (one(question, "semantics")),
      };
      run.signal.throwIfAborted();
      const report = { ...(await verify({ files, ...request, signal: run.signal, onProgress })), ...(source && { source }) };
      if (run !== this.#current) return;
      const models = source ? [modelAddress(source)] : all(question, "model").map((address) => new URL(address, document.baseURI).href);
      show(...reportView(report, source, this.#files.length > 0 ? undefined : workbenchAddress(models, request)));
      this.#report = report;
      this.dataset.verdict = overall(report.results);
      emit("report", report);
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      show(errorView(message));
      emit("error", { message });
    }
  }

  #question() {
    const values = (/** @type {string} */ name) => {
      const value = this.getAttribute(name) ?? "";
      return LISTS.includes(name) ? value.split("\n") : [value];
    };
    return new URLSearchParams(NAMES.flatMap((name) => values(name).map((value) => [name, value])));
  }

  /**
   * @param {URLSearchParams} question
   * @param {AbortSignal} signal
   * @param {(progress: Progress) => void} onProgress
   * @param {(form: HTMLElement) => void} show
   * @returns {Promise<{ files: File[] } & Partial<Loaded>>}
   */
  async #load(question, signal, onProgress, show) {
    if (this.#files.length > 0) return { files: this.#files };
    const [block, models] = [whereabouts(question), all(question, "model")];
    if (!block) return { files: await Promise.all(models.map((address) => fetchFile(address, signal))) };
    if (models.length > 0) throw new Refusal("Give either a model's address or a project in MMS, not both.");
    const { loadBlock } = await import("./mms/load.js");
    const loaded = await loadBlock(block, { signal, show, onProgress: (elements) => onProgress({ task: "Reading from MMS", elements }) });
    return { ...loaded, files: [loaded.file] };
  }
}

/**
 * @param {string[]} models
 * @param {Request} request
 */
function workbenchAddress(models, { system, semantics, properties = [] }) {
  const values = { model: models, system: [system], semantics: [semantics], property: properties };
  const pairs = Object.entries(values).flatMap(([name, list]) => list.flatMap((value) => (value ? [[name, value]] : [])));
  return `${assets.address("index.html")}?${new URLSearchParams(pairs)}`;
}

// View Editor runs a page's scripts again on each redraw.
if (!customElements.get("statewalk-verifier")) customElements.define("statewalk-verifier", StatewalkVerifier);
