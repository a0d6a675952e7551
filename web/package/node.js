// The verifier in Node: the page's API and its WebAssembly, in worker threads.

import { readFile } from "node:fs/promises";
import { Worker as Thread } from "node:worker_threads";
import * as page from "./site/verifier.js";

export { Crash, Refusal, fetchFile, locateSite } from "./site/verifier.js";

/** As much as the worker's own stack in its memory. */
const STACK_MEGABYTES = 8;

/** A thread, behind the part of a browser's `Worker` that the verifier uses. */
class ThreadWorker extends EventTarget {
  #thread;

  /** @param {string} script */
  constructor(script) {
    super();
    const options = { workerData: script, execArgv: [], resourceLimits: { stackSizeMb: STACK_MEGABYTES } };
    this.#thread = new Thread(new URL("thread.js", import.meta.url), options);
    this.#thread.on("message", (data) => this.dispatchEvent(new MessageEvent("message", { data })));
    this.#thread.on("error", ({ message }) => this.dispatchEvent(Object.assign(new Event("error"), { message })));
  }

  /** @param {{ files?: File[] }} message */
  postMessage(message) {
    // Between threads a `File` loses its name, and one that is backed by the disk cannot be sent.
    const read = async (/** @type {File} */ file) => ({ name: file.name, bytes: await file.arrayBuffer() });
    this.#sent = this.#sent
      .then(async () => this.#thread.postMessage({ ...message, files: message.files && (await Promise.all(message.files.map(read))) }))
      .catch((error) => void this.#thread.emit("error", error));
  }

  /** Keeps messages in their order. */
  #sent = Promise.resolve();

  terminate() {
    this.#thread.terminate();
  }
}

/** @type {Promise<page.Runtime> | undefined} */
let compiled;

async function compile() {
  const read = (/** @type {string} */ name) => readFile(new URL(`site/${name}`, import.meta.url));
  const [wasm, ...scripts] = await Promise.all(["statewalk-web-worker_bg.wasm", "statewalk-web-worker.js", "worker-loop.js"].map(read));
  const spawn = () => /** @type {Worker} */ (/** @type {unknown} */ (new ThreadWorker(scripts.join("\n"))));
  return { module: await WebAssembly.compile(new Uint8Array(wasm)), spawn };
}

export const runtime = () => (compiled ??= compile());

export class Verifier extends page.Verifier {
  /** @param {Iterable<File>} files */
  constructor(files) {
    super(files, runtime);
  }
}

/** @type {typeof page.verify} */
export const verify = (options) => page.verify(options, runtime);
