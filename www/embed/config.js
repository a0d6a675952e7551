// The deployment's own settings, from config.json. Nothing here comes from a link.

import * as assets from "../assets.js";
import { Refusal } from "../verifier.js";

/**
 * @typedef {object} Config
 * @property {string[]} allowedOrigins The pages that may talk to embed.html, besides those of its own origin.
 * @property {string | null} viewEditorConfig Where View Editor's configuration lies on this origin, if it does.
 * @property {{ url: string, version?: 3 | 4, storedLogin?: string } | null} mms
 * @property {number} timeoutSeconds For each request to MMS.
 */

/** @type {Config} */
const DEFAULTS = { allowedOrigins: [], viewEditorConfig: null, mms: null, timeoutSeconds: 60 };

/** @type {Promise<Config> | undefined} */
let loading;

export function config() {
  loading ??= assets
    .text("config.json")
    .then((text) => checked({ ...DEFAULTS, ...JSON.parse(text) }))
    .catch((error) => {
      loading = undefined;
      throw new Refusal(`The site's config.json cannot be used: ${error.message}.`);
    });
  return loading;
}

/** @param {Config} given */
function checked(given) {
  const unknown = Object.keys(given).find((key) => !(key in DEFAULTS));
  if (unknown) throw new Error(`it has no setting called ${unknown}`);
  if (given.mms && (typeof given.mms.url !== "string" || ![undefined, 3, 4].includes(given.mms.version))) {
    throw new Error('mms needs a "url", and its "version" is 3 or 4');
  }
  if (!(given.timeoutSeconds > 0)) throw new Error("timeoutSeconds must be a positive number");
  if (!Array.isArray(given.allowedOrigins)) throw new Error("allowedOrigins must be a list");
  const allowedOrigins = given.allowedOrigins.map((written) => {
    // Any sandboxed page can have the origin "null", so it is no more an origin than "*".
    const origin = URL.canParse(written) && !written.includes("*") ? new URL(written).origin : "null";
    if (origin === "null") throw new Error(`${written} is not one origin, such as https://docs.example.org`);
    return origin;
  });
  return { ...given, allowedOrigins };
}
