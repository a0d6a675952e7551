// Layout, exports and the report. They are made in a worker of their own, which is loaded when first needed.

import * as assets from "./assets.js";

/** What every current browser can hold in a canvas. */
const LONGEST_SIDE = 16_384;
const MOST_PIXELS = 64e6;

/** @type {ReturnType<typeof start> | undefined} */
let started;

async function start() {
  const [module, address] = await Promise.all([
    assets.wasm("statewalk-web-drawing_bg.wasm"),
    assets.workerAddress("statewalk-web-drawing.js", "drawing-loop.js"),
  ]);
  const worker = new Worker(address, { name: "statewalk-drawing" });
  worker.postMessage({ module });
  /** @type {Promise<{ data: { error: string } }>} */
  const death = new Promise((resolve) => {
    worker.onerror = (event) => {
      started = undefined;
      resolve({ data: { error: `Drawing stopped: ${event.message ?? "its worker could not start"}` } });
    };
  });
  return { worker, death };
}

/**
 * Calls a function of web/drawing/src/main.rs. Bytes cross as they are, and all else as JSON.
 * @param {"picture" | "standalone" | "exported" | "digest" | "report"} name
 * @param {unknown[]} values
 * @returns {Promise<string>}
 */
export async function call(name, ...values) {
  const { worker, death } = await (started ??= start()).catch((cause) => {
    started = undefined;
    throw new Error(`Drawing could not be loaded: ${cause.message}`, { cause });
  });
  const { port1, port2 } = new MessageChannel();
  const parameters = values.map((value) => (value instanceof Uint8Array ? value : JSON.stringify(value ?? null)));
  worker.postMessage({ name, parameters }, [port2]);
  const { data } = await Promise.race([death, new Promise((resolve) => (port1.onmessage = resolve))]);
  port1.close();
  if ("error" in data) throw new Error(data.error);
  return data.text;
}

/**
 * @param {File[]} files
 * @param {object} run
 */
export async function report(files, run) {
  const digest = async (/** @type {File} */ file) =>
    JSON.parse(await call("digest", file.name, new Uint8Array(await file.arrayBuffer())));
  return call("report", { ...run, files: await Promise.all(files.map(digest)) });
}

/**
 * At twice the size, or as large as a canvas allows.
 * @param {string} svg
 * @returns {Promise<Blob>}
 */
export async function png(svg) {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const { naturalWidth: width, naturalHeight: height } = image;
  const scale = Math.min(2, LONGEST_SIDE / Math.max(width, height), Math.sqrt(MOST_PIXELS / (width * height)));
  if (scale < 0.75) throw new Error("This diagram is too large to be readable as PNG. Save it as SVG.");
  const canvas = new OffscreenCanvas(Math.floor(width * scale), Math.floor(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
