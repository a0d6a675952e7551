// What the workbench asks about MMS and View Editor.

import * as assets from "../assets.js";
import { Refusal } from "../verifier.js";
import { action, field, h, style } from "./dom.js";
import { loadBlock } from "./mms/load.js";
import { configuredServer, typedServer } from "./mms/server.js";
import { all, inMms, modelAddress } from "./question.js";
import { snippet } from "./snippet.js";
import { progressView } from "./view.js";

/** Opens a dialog. Its `signal` is aborted when it closes. */
async function openDialog(/** @type {string} */ title) {
  const [host, content, closed] = [h("div"), h("div"), new AbortController()];
  const root = host.attachShadow({ mode: "open" });
  const close = () => {
    closed.abort(new Refusal("Reading from MMS was stopped."));
    dialog.close();
    host.remove();
  };
  const heading = h("div", { className: "title-row" }, h("h2", {}, title), h("button", { onclick: close }, "Close"));
  const dialog = root.appendChild(h("dialog", { ariaLabel: title, onclose: close }, heading, content));
  await style(root);
  document.body.append(host);
  dialog.showModal();
  const show = (/** @type {HTMLElement} */ part) => {
    if (part.isConnected) return;
    content.replaceChildren(part);
    part.querySelector("input")?.focus();
  };
  return { show, close, signal: closed.signal };
}

/** The file for a model's address that starts with `mms:`. */
export async function fetchBlock(/** @type {string} */ address) {
  const whereabouts = inMms(address);
  if (!whereabouts) throw new Refusal(`${address} names no project.`);
  const { show, close, signal } = await openDialog("Open from MMS");
  const { line, tell } = progressView(close);
  const onProgress = (/** @type {number} */ elements) => {
    show(line);
    tell({ task: "Reading from MMS", elements });
  };
  return (await loadBlock(whereabouts, { signal, show, onProgress }).finally(close)).file;
}

/** Asks which block to open, and has the workbench follow its address. */
export async function openBlock() {
  const address = await chooseBlock();
  if (!address) return;
  // Without loading the page anew, which would forget that the user typed the server's address.
  history.pushState(null, "", `?${new URLSearchParams({ model: address })}`);
  dispatchEvent(new Event("popstate"));
}

/** @returns {Promise<string | undefined>} Nothing if the dialog is closed. */
async function chooseBlock() {
  const configured = await configuredServer();
  const { show, close, signal } = await openDialog("Open from MMS");
  const text = (/** @type {string} */ placeholder, value = "") => h("input", { type: "text", placeholder, value });
  const inputs = [text("https://mms.example.org", configured?.url), text("PROJECT-…"), text("master"), text("latest"), text("_19_0_…")];
  const labels = ["MMS address", "Project id", "Ref id", "Commit id", "Block id"];
  const message = h("p", { role: "alert", className: "refusal" });
  return new Promise((resolve) => {
    const open = async () => {
      const [address, project, ref, commit, block] = inputs.map((input) => input.value.trim());
      try {
        if (!project || !block) throw new Refusal("Give the ids of the project and of the block.");
        resolve(modelAddress({ mms: (await typedServer(address)).url, project, ref, commit, blocks: [block] }));
        close();
      } catch (error) {
        message.textContent = /** @type {Error} */ (error).message;
      }
    };
    signal.addEventListener("abort", () => resolve(undefined));
    show(h("form", { className: "ask" }, ...inputs.map((input, at) => field(labels[at], input)), message, action("Open", open)));
  });
}

/**
 * Shows and copies the HTML that puts these checks in a View Editor page.
 * @param {import("../protocol.js").Request} request
 */
export async function showSnippet(request) {
  const { show } = await openDialog("Embed in View Editor");
  if (assets.isSingleFile()) {
    return show(h("p", {}, "A View Editor page can only embed Statewalk from a web server. Open the workbench there to get the snippet."));
  }
  // The address names a model only as long as that is what is open, unchanged.
  const models = all(new URLSearchParams(location.search), "model");
  const blocks = models.flatMap((address) => inMms(address)?.blocks ?? []);
  const addresses = blocks.length > 0 ? [] : models.map((address) => new URL(address, location.href).href);
  const block = h("input", { type: "text", value: blocks.join(" "), placeholder: "_19_0_…" });
  const html = h("textarea", { readOnly: true, rows: 7 });
  const status = h("p", { role: "status", className: "quiet" });
  const write = () => {
    const ids = block.value.split(/\s+/).filter(Boolean);
    html.value = ids.length + addresses.length > 0 ? snippet(assets.address("embed.html"), ids, addresses, request) : "";
    status.textContent = html.value ? "" : "Readers do not have your files. Give the block's id, so that it is read from MMS.";
  };
  const copy = async () => {
    if (!html.value) return block.focus();
    html.select();
    try {
      await navigator.clipboard.writeText(html.value);
      status.textContent = "Copied. In View Editor, edit a text, press Source, and paste it.";
    } catch {
      status.textContent = "The browser does not let this page copy. Copy the selected text yourself.";
    }
  };
  block.oninput = write;
  write();
  show(h("form", { className: "ask" }, field("Block id in MMS", block), field("Snippet", html), action("Copy", copy), status));
  if (html.value) await copy();
}
