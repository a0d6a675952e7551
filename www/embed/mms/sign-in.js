// The form that asks for an MMS login.

import { action, field, h } from "../dom.js";
import { typedServer } from "./server.js";

/** @import { Audience } from "./load.js" */
/** @import { Server } from "./server.js" */

/** @type {Set<(server: Server) => void>} One login serves every form on the page that waits for that server. */
const waiting = new Set();

/**
 * Gives the server to try next. Unless `server` is trusted, the user types the address, which is never filled in.
 * @param {Server | undefined} server
 * @param {string} reason
 * @param {Audience} audience
 * @returns {Promise<Server>}
 */
export function askToSignIn(server, reason, { signal, show }) {
  const trusted = server?.isTrusted ? server : undefined;
  const address = h("input", { type: "text", inputMode: "url", autocomplete: "off", placeholder: "https://mms.example.org" });
  const username = h("input", { type: "text", autocomplete: "username" });
  const password = h("input", { type: "password", autocomplete: "current-password" });
  const message = h("p", { role: "alert" }, reason);

  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const finish = (/** @type {Server} */ chosen) => {
      waiting.delete(hear);
      password.value = "";
      resolve(chosen);
    };
    const hear = (/** @type {Server} */ chosen) => void (chosen.url === server?.url && finish(chosen));
    const submit = async () => {
      try {
        const chosen = trusted ?? (await typedServer(address.value));
        if (username.value.trim() || server) {
          await chosen.signIn(username.value.trim(), password.value, signal);
          waiting.forEach((other) => other(chosen));
        }
        finish(chosen);
      } catch (error) {
        message.textContent = /** @type {Error} */ (error).message;
      }
    };
    waiting.add(hear);
    signal.addEventListener("abort", () => waiting.delete(hear) && reject(signal.reason));

    const note = server ? "A link named that address. To sign in, type the address of the MMS that you know." : "A public project needs no login.";
    const where = trusted ? [] : [h("p", { className: "quiet" }, note), field("MMS address", address)];
    const login = [field("User name", username), field("Password", password), action(server ? "Sign in" : "Continue", submit)];
    show(h("form", { className: "ask" }, message, ...where, ...login));
  });
}
