// A block of an MMS project, as a file to check.

import { Refusal } from "../../verifier.js";
import { Branch, Unsteady } from "./branch.js";
import { gather } from "./gather.js";
import { Denial, configuredServer, linkedServer } from "./server.js";
import { askToSignIn } from "./sign-in.js";

/** @import { Server } from "./server.js" */

/**
 * @typedef {object} Whereabouts
 * @property {string} [mms] The server's address, if it is not the deployment's own.
 * @property {string} project
 * @property {string} [ref]
 * @property {string} [commit] Without it, or with "latest", the newest.
 * @property {string[]} blocks The system's id, then those of anything else to load, such as a sequence diagram.
 */

/**
 * @typedef {object} Audience
 * @property {AbortSignal} signal
 * @property {(elements: number) => void} onProgress
 * @property {(form: HTMLElement) => void} show Shows the form that asks for a login.
 */

/** @typedef {{ file: File, system?: string, source: Required<Whereabouts> }} Loaded */

/**
 * Loads the block, and asks for an address or a login when one is needed.
 * @param {Whereabouts} whereabouts
 * @param {Audience} audience
 * @returns {Promise<Loaded>}
 */
export async function loadBlock(whereabouts, audience) {
  if (whereabouts.blocks.length === 0) throw new Refusal("Name the block to check by its id in MMS: block=ID.");
  let server = await (whereabouts.mms ? linkedServer(whereabouts.mms) : configuredServer());
  server ??= await askToSignIn(undefined, "Which MMS holds this project?", audience);
  for (;;) {
    // One request that fails ends those beside it.
    const attempt = new AbortController();
    try {
      return await read(server, whereabouts, AbortSignal.any([audience.signal, attempt.signal]), audience.onProgress);
    } catch (error) {
      attempt.abort();
      if (!(error instanceof Denial) || ![401, 403].includes(error.status)) throw error;
      server = await askToSignIn(server, error.message, audience);
    }
  }
}

/**
 * @param {Server} server
 * @param {Whereabouts} whereabouts
 * @param {AbortSignal} signal
 * @param {(elements: number) => void} onProgress
 * @returns {Promise<Loaded>}
 */
async function read(server, { project, ref = "master", commit = "latest", blocks }, signal, onProgress) {
  onProgress(0);
  const branch = new Branch(server, project, ref, signal);
  const newest = await branch.newestCommit();
  if (commit === "latest") commit = newest;

  const bySearch = async () => {
    const gathered = await gather(branch, blocks, onProgress);
    // What was read must be one commit, and not the halves of two.
    if ((await branch.newestCommit()) !== commit) throw new Unsteady();
    return gathered;
  };
  const fromWholeBranch = async () => gather(await branch.at(commit), blocks, onProgress);
  const { elements, qualifiedName } = await (commit === newest ? bySearch() : fromWholeBranch()).catch((error) => {
    if (error instanceof Unsteady) return fromWholeBranch();
    throw error;
  });

  // The workbench and its reports show a file's name, so that names the commit too.
  const name = `${qualifiedName.at(-1) ?? project} at commit ${commit}.json`.replace(/[/\\]/g, "_");
  return {
    file: new File([JSON.stringify({ elements })], name),
    system: qualifiedName.join("::") || undefined,
    source: { mms: server.url, project, ref, commit, blocks },
  };
}
