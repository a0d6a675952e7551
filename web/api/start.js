// Starts the workbench. It is a file of its own, so that a Content-Security-Policy need not allow inline scripts.

import { address, crate, isSingleFile } from "./assets.js";
import { runtime } from "./verifier.js";

/** The copy for offline use is the whole site, and must not hold up a first verdict. */
const COPY_AFTER_MS = 5000;

async function keepForOffline() {
  await runtime();
  await new Promise((resolve) => setTimeout(resolve, COPY_AFTER_MS));
  await navigator.serviceWorker.register(address("service-worker.js"));
}

crate("statewalk-web-app").catch((error) => {
  document.getElementById("statewalk")?.replaceChildren(`Statewalk could not start: ${error.message}`);
});
// Sandboxed frames and plain HTTP have no service workers. The page then needs its network.
if (!isSingleFile()) keepForOffline().catch(() => {});
