// The drawing worker's message loop: a classic script that follows wasm-bindgen's glue. See web/app/js/drawing.js.

/** @type {Promise<unknown>} */
let ready;

self.onmessage = async ({ data, ports: [port] }) => {
  if (data.module) {
    ready = wasm_bindgen({ module_or_path: data.module });
    return;
  }
  try {
    await ready;
    port.postMessage({ text: Reflect.get(wasm_bindgen, data.name)(...data.parameters) });
  } catch (error) {
    port.postMessage({ error: `It cannot be drawn: ${/** @type {Error} */ (error).message}` });
  }
};
