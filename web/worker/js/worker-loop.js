// A worker's message loop. It is a classic script that follows wasm-bindgen's glue, since only
// those start from a Blob under file:// and in sandboxed frames. See web/api/protocol.d.ts.

/** @typedef {import("../../api/protocol.js").Job} Job */
/** @typedef {{ model: wasm_bindgen.Model, memory: WebAssembly.Memory }} Opened */

/** How long a check works before it looks for a `cancel`. */
const SLICE_MS = 20;
const PROGRESS_MS = 100;

/** @type {Promise<Opened>} */
let opened;
/** @type {wasm_bindgen.Simulation | undefined} */
let simulation;
let cancelled = false;
let panic = "";

Object.assign(self, { statewalkPanicked: (/** @type {string} */ message) => (panic = message) });

self.onmessage = (/** @type {MessageEvent<import("../../api/protocol.js").ToWorker>} */ { data }) => {
  if (data.type === "open") {
    opened = load(data.module, data.files);
    opened.catch(() => {}); // The first job reports it.
  } else if (data.type === "cancel") {
    cancelled = true;
  } else {
    cancelled = false;
    run(data).catch(fail);
  }
};

/** @param {import("../../api/protocol.js").FromWorker} message */
function tell(message) {
  self.postMessage(message);
}

/**
 * @param {WebAssembly.Module} module
 * @param {File[]} files
 * @returns {Promise<Opened>}
 */
async function load(module, files) {
  const { memory } = await wasm_bindgen({ module_or_path: module });
  const loading = new wasm_bindgen.Files();
  for (const file of files) {
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Error(`${file.name} cannot be read. If it is a folder, open its files; if it has changed, open it again.`);
    });
    loading.add(file.name, new Uint8Array(bytes));
  }
  return { model: loading.load(), memory };
}

/** @param {Job} job */
async function run(job) {
  const { model, memory } = await opened;
  const json = await answer(model, job);
  tell({ type: "done", json, memoryBytes: memory.buffer.byteLength });
}

/**
 * @param {wasm_bindgen.Model} model
 * @param {Job} job
 * @returns {string | Promise<string>}
 */
function answer(model, job) {
  if (job.type === "overview") return model.overview();
  if (job.type === "obey") {
    if (!simulation) throw new Error("The simulator is not running. Start it again.");
    simulation.obey(JSON.stringify(job.command));
    return simulation.view();
  }
  const request = JSON.stringify(job.request);
  switch (job.type) {
    case "validate":
      return model.validate(request);
    case "simulate":
      return model.simulate(request, job.inputs);
    case "export":
      return model.export(request, job.format);
    case "outline":
      return model.outline(request);
    case "replay":
      return model.replay(request, JSON.stringify(job.trace));
    case "watch":
      return model.watch(request, JSON.stringify(job.trace), job.expressions);
    case "simulator": {
      const started = model.simulator(request);
      simulation?.free();
      simulation = started;
      return started.view();
    }
    case "check":
      return finish(model.check(request));
  }
}

/** @param {wasm_bindgen.Running} check */
async function finish(check) {
  for (let nextProgress = 0, done = false; !done; ) {
    if (performance.now() >= nextProgress) {
      const news = check.news();
      if (news) tell({ type: "report", json: news });
      tell({ type: "progress", json: check.progress() });
      nextProgress = performance.now() + PROGRESS_MS;
    }
    await nextTurn();
    if (cancelled) check.cancel();
    const until = performance.now() + SLICE_MS;
    do done = check.advance();
    while (!done && performance.now() < until);
  }
  const report = check.report();
  check.free();
  return report;
}

const turns = new MessageChannel();

/** Lets messages in. A timer would do too, but nested ones wait 4 ms each. */
function nextTurn() {
  return new Promise((resolve) => {
    turns.port1.onmessage = resolve;
    turns.port2.postMessage(null);
  });
}

/**
 * The verifier refuses with a plain `Error`. Anything else, such as a trap, may have left its memory in any state.
 * @param {Error} error
 */
function fail(error) {
  const places = typeof error.cause === "string" ? JSON.parse(error.cause) : [];
  if (error.constructor === Error && !panic) tell({ type: "refused", message: error.message, places });
  else if (error.message === "unreachable" && !panic) tell({ type: "crashed", message: "it ran out of memory" });
  else tell({ type: "crashed", message: panic || error.message });
}
