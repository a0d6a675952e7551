// Gives a thread what the worker's script expects of a browser, and runs that script.

import { runInThisContext } from "node:vm";
import { parentPort, workerData } from "node:worker_threads";

Object.assign(globalThis, { self: globalThis, postMessage: (/** @type {unknown} */ message) => parentPort?.postMessage(message) });
runInThisContext(workerData, { filename: "statewalk-worker.js" });

parentPort?.on("message", (/** @type {{ files?: { name: string, bytes: ArrayBuffer }[] }} */ message) => {
  const files = message.files?.map(({ name, bytes }) => ({ name, arrayBuffer: async () => bytes }));
  /** @type {Function} */ (Reflect.get(globalThis, "onmessage"))({ data: { ...message, files } });
});
