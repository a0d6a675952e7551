// Starts the workbench. It is a file of its own, so that a Content-Security-Policy need not allow inline scripts.

import { crate } from "./assets.js";

crate("statewalk-web-app").catch((error) => {
  document.getElementById("statewalk")?.replaceChildren(`Statewalk could not start: ${error.message}`);
});
