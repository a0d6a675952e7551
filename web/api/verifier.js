// The verifier for JavaScript: a model's files, and a pool of workers that have loaded them.

import * as assets from "./assets.js";

export { locateSite } from "./assets.js";

/** @import { FromWorker, Job, Outline, Overview, Place, Progress, Replay, Report, Request } from "./protocol.js" */
/** @import { SimulatorCommand, SimulatorView, ToWorker, Trace, Watched } from "./protocol.js" */

/**
 * @typedef {object} Watch
 * @property {AbortSignal} [signal] Stops a check. What is undecided by then is reported as unknown.
 * @property {(progress: Progress) => void} [onProgress]
 * @property {(report: Report) => void} [onReport] Hears the results decided so far.
 */

/**
 * What workers are made from. Node has its own.
 * @typedef {{ module: WebAssembly.Module, spawn: () => Worker }} Runtime
 */

const MOST_CHECKS = 3;
/** One for the next check, and one for the questions beside it. */
const MOST_IDLE = 2;
/** A worker's memory never shrinks, so one that a search has grown by this much is not kept. */
const MOST_GROWTH_BYTES = 512 * 2 ** 20;
/** A worker that has not answered a `cancel` by then is in the middle of something long. */
const CANCEL_PATIENCE_MS = 2000;

/** The files or the request were refused. The message names the cause. */
export class Refusal extends Error {
  name = "Refusal";
  /** @type {[Place, string][]} Each mistake in a text file or a property. */
  places = [];
}

/** The worker died, or had to be ended. The next job gets a new one. */
export class Crash extends Error {
  name = "Crash";
}

/** What a light worker says when a job needs code that only the whole one has. See core/optional. */
const NEEDS_WHOLE = "this needs the whole worker";
/** Once one job has needed the whole worker, all get it. */
let isWholeWanted = false;

const loadRuntime = assets.once(async (name) => {
  const [module, address] = await Promise.all([
    assets.wasm(`${name}_bg.wasm`),
    assets.workerAddress(`${name}.js`, "worker-loop.js"),
  ]);
  return { module, spawn: () => new Worker(address, { name: "statewalk" }) };
});

/**
 * Loads and compiles the worker, once. Call it early to save a wait.
 * @param {boolean} [needsWhole] The light worker, a smaller download, checks only MMS JSON.
 * @returns {Promise<Runtime>}
 */
export function runtime(needsWhole = false) {
  isWholeWanted ||= needsWhole || assets.isSingleFile();
  return loadRuntime(isWholeWanted ? "statewalk-web-worker" : "statewalk-web-light").catch((error) => {
    throw new Crash(`The verifier could not be loaded: ${error.message}`);
  });
}

export class Verifier {
  #files;
  #runtime;
  /** @type {Worker[]} */
  #idle = [];
  /** @type {Runtime | undefined} What the idle workers were made from. */
  #made;
  #needsWhole;
  /** @type {Promise<unknown>} */
  #lastQuestion = Promise.resolve();
  /** @type {Verifier | undefined} Its one worker holds the simulator's run. */
  #simulating;
  /** What a worker takes with the model loaded, once that is known. */
  #loadedBytes = 0;
  #running = 0;
  /** @type {Set<() => void>} */
  #waiting = new Set();
  #closed = new AbortController();

  /**
   * @param {Iterable<File>} files
   * @param {typeof runtime} [getRuntime]
   */
  constructor(files, getRuntime = runtime) {
    this.#files = [...files];
    this.#runtime = getRuntime;
    // A guess that spares the light worker's download. A wrong one costs only time.
    this.#needsWhole = this.#files.some(({ name }) => /\.(?!json$|ndjson$|mdk)\w+$/i.test(name));
  }

  /** @returns {Promise<Overview>} */
  overview() {
    return this.#ask({ type: "overview" });
  }

  /**
   * @param {Request} [request]
   * @returns {Promise<Report>}
   */
  validate(request = {}) {
    return this.#ask({ type: "validate", request });
  }

  /**
   * @param {Request} [request]
   * @param {Watch} [watch]
   * @returns {Promise<Report>}
   */
  async check(request = {}, watch = {}) {
    await this.#turn(watch.signal);
    try {
      return await this.#run({ type: "check", request }, watch);
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.#running -= 1;
    }
  }

  /**
   * @param {Request} [request]
   * @returns {Promise<Outline>}
   */
  outline(request = {}) {
    return this.#ask({ type: "outline", request });
  }

  /**
   * @param {Request} request
   * @param {Trace} trace
   * @returns {Promise<Replay>}
   */
  replay(request, trace) {
    return this.#ask({ type: "replay", request, trace });
  }

  /**
   * @param {Request} request
   * @param {Trace} trace
   * @param {string[]} expressions
   * @returns {Promise<Watched[]>}
   */
  watch(request, trace, expressions) {
    return this.#ask({ type: "watch", request, trace, expressions });
  }

  /**
   * Starts the simulator anew, at the beginning or where `request.from` ends.
   * @param {Request} [request]
   * @returns {Promise<SimulatorView>}
   */
  simulator(request = {}) {
    return this.#simulator().#ask({ type: "simulator", request });
  }

  /**
   * @param {SimulatorCommand} command
   * @returns {Promise<SimulatorView>}
   */
  obey(command) {
    return this.#simulator().#ask({ type: "obey", command });
  }

  #simulator() {
    if (this.#closed.signal.aborted) return this;
    return (this.#simulating ??= new Verifier(this.#files, this.#runtime));
  }

  /**
   * @param {Request} request
   * @param {string} inputs One on each line.
   * @returns {Promise<Trace>}
   */
  simulate(request, inputs) {
    return this.#ask({ type: "simulate", request, inputs });
  }

  /**
   * @param {Request} request
   * @param {string} format
   * @returns {Promise<string>}
   */
  export(request, format) {
    return this.#ask({ type: "export", request, format });
  }

  /** Ends every worker. Unfinished jobs are rejected. */
  close() {
    this.#closed.abort();
    for (const worker of this.#idle.splice(0)) worker.terminate();
    this.#simulating?.close();
  }

  /**
   * Questions are answered in their order, and wait for no check.
   * @param {Job} job
   */
  #ask(job) {
    const answer = this.#lastQuestion.then(() => this.#run(job));
    this.#lastQuestion = answer.catch(() => {});
    return answer;
  }

  /**
   * @param {Job} job
   * @param {Watch} [watch]
   * @returns {Promise<any>}
   */
  async #run(job, watch = {}) {
    const made = await this.#runtime(this.#needsWhole);
    const { module, spawn } = made;
    if (made !== this.#made) for (const worker of this.#idle.splice(0)) worker.terminate();
    this.#made = made;
    if (this.#closed.signal.aborted) throw new Crash("The model was closed.");
    let worker = this.#idle.pop();
    if (!worker) {
      worker = spawn();
      post(worker, { type: "open", module, files: this.#files });
    }
    const ending = await converse(worker, job, watch, this.#closed.signal);
    if (ending.type === "done" && job.type !== "check") this.#loadedBytes = Math.min(this.#loadedBytes || Infinity, ending.memoryBytes);
    const reusable = ending.type === "refused" || (ending.type === "done" && ending.memoryBytes < this.#loadedBytes + MOST_GROWTH_BYTES);
    if (reusable && made === this.#made && this.#idle.length < MOST_IDLE) this.#idle.push(worker);
    else worker.terminate();
    if (ending.type === "done") return JSON.parse(ending.json);
    if (ending.type === "crashed" && ending.message.endsWith(NEEDS_WHOLE)) {
      this.#needsWhole = true;
      if ((await this.#runtime(true)) !== made) return this.#run(job, watch);
    }
    if (ending.type === "crashed") throw new Crash(`The checker stopped: ${ending.message}`);
    throw Object.assign(new Refusal(ending.message), { places: ending.places });
  }

  /**
   * Waits for a place in the pool, which a check that ends hands to the next.
   * @param {AbortSignal} [signal]
   * @returns {Promise<void>}
   */
  async #turn(signal) {
    if (this.#running < MOST_CHECKS) {
      this.#running += 1;
      return;
    }
    await new Promise((resolve, reject) => {
      const start = () => resolve(this.#waiting.delete(start));
      const leave = () => this.#waiting.delete(start) && reject(new Crash("The check was stopped before it began."));
      this.#waiting.add(start);
      if (signal?.aborted) leave();
      else signal?.addEventListener("abort", leave, { once: true });
    });
  }
}

/**
 * @param {Worker} worker
 * @param {ToWorker} message
 */
function post(worker, message) {
  worker.postMessage(message);
}

/**
 * Gives a worker one job, and waits for the message that ends it.
 * @param {Worker} worker
 * @param {Job} job
 * @param {Watch} watch
 * @param {AbortSignal} closed
 * @returns {Promise<Exclude<FromWorker, { type: "progress" | "report" }>>}
 */
function converse(worker, job, { signal, onProgress, onReport }, closed) {
  const listening = new AbortController();
  const whileListening = { signal: listening.signal };
  return new Promise((resolve) => {
    const crash = (/** @type {string} */ message) => resolve({ type: "crashed", message });
    const cancel = () => {
      post(worker, { type: "cancel" });
      const timer = setTimeout(crash, CANCEL_PATIENCE_MS, "it was cancelled before it could report");
      listening.signal.addEventListener("abort", () => clearTimeout(timer));
    };
    const hear = (/** @type {MessageEvent<FromWorker>} */ { data }) => {
      if (data.type === "progress") onProgress?.(JSON.parse(data.json));
      else if (data.type === "report") onReport?.(JSON.parse(data.json));
      else resolve(data);
    };
    worker.addEventListener("message", hear, whileListening);
    worker.addEventListener("error", (event) => crash(event.message || "its worker could not start"), whileListening);
    closed.addEventListener("abort", () => crash("the model was closed"), whileListening);
    post(worker, job);
    if (signal?.aborted) cancel();
    else signal?.addEventListener("abort", cancel, whileListening);
  }).finally(() => listening.abort());
}

/**
 * Checks a model once, and gives the report that `statewalk check --json` prints.
 * @param {{ files: Iterable<File> } & Request & Watch} options
 * @param {typeof runtime} [getRuntime]
 */
export async function verify({ files, signal, onProgress, onReport, ...request }, getRuntime = runtime) {
  const verifier = new Verifier(files, getRuntime);
  try {
    return await verifier.check(request, { signal, onProgress, onReport });
  } finally {
    verifier.close();
  }
}

/**
 * Fetches a model's file. The request tells the server nothing of this page.
 * @param {string} address One that starts with `mms:` names a block in MMS, and may open a dialog.
 * @param {AbortSignal} [signal]
 * @returns {Promise<File>}
 */
export async function fetchFile(address, signal) {
  if (address.startsWith("mms:")) return (await assets.script("embed/dialogs.js")).fetchBlock(address);
  if (assets.isPacked(address)) return assets.file(address);
  const refuse = (/** @type {string} */ cause) => new Refusal(`${address} could not be fetched: ${cause}.`);
  const response = await fetch(address, { referrerPolicy: "no-referrer", signal }).catch(() => {
    signal?.throwIfAborted();
    throw refuse("its server cannot be reached, or does not let other sites read it (CORS)");
  });
  if (!response.ok) throw refuse(`its server answered with status ${response.status}`);
  const { pathname } = new URL(response.url);
  // An unpacked FMU is known by its folder.
  const name = pathname.match(/[^/]+\/modelDescription\.xml$|[^/]+$/)?.[0] ?? "model";
  // Decodes the escapes, and leaves a stray % alone.
  const decoded = new URLSearchParams(`n=${name.replace(/[+&]/g, encodeURIComponent)}`).get("n");
  return new File([await response.blob()], decoded ?? name);
}

const MOST_DROPPED = 10_000;

/**
 * The files of a drop. Those in a folder are named by their paths, and hidden ones are passed over.
 * Call it while the drop is being handled.
 * @param {DataTransfer} data
 * @returns {Promise<File[]>}
 */
export async function droppedFiles(data) {
  const dropped = [...data.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const files = dropped.flatMap(({ entry, file }) => (file && !entry?.isDirectory ? [file] : []));
  const pending = dropped.flatMap(({ entry }) => (entry?.isDirectory ? [entry] : []));
  for (const entry of pending) {
    if (pending.length > MOST_DROPPED) throw new Refusal(`The folder holds more than ${MOST_DROPPED} files. Drop a smaller one.`);
    if (entry.isFile) {
      const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
      files.push(new File([file], entry.fullPath.slice(1)));
      continue;
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    /** @returns {Promise<FileSystemEntry[]>} */
    const next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    const inside = [];
    for (let some = await next(); some.length > 0; some = await next()) inside.push(...some);
    const shown = inside.filter(({ name }) => !name.startsWith("."));
    pending.push(...shown.sort((a, b) => (a.name < b.name ? -1 : 1)).slice(0, MOST_DROPPED));
  }
  return files;
}
