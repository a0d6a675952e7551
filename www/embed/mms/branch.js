// The reading routes of MMS 3 and 4. `POST …/elements` would write, and is not among them.

import { Refusal } from "../../verifier.js";
import { Denial } from "./server.js";

/** @import { Server } from "./server.js" */

/** @typedef {{ id: string, type?: string, name?: string, ownerId?: string, [feature: string]: any }} Element */

/**
 * Where elements are read from: a `Branch` at its newest commit, or a `Snapshot`.
 * @typedef {object} Source
 * @property {(ids: string[]) => Promise<Element[]>} get Those that exist.
 * @property {(owner: Element) => Promise<Element[]>} below All that it owns, however deeply.
 * @property {(feature: string, value: string) => Promise<Element[]>} where
 */

const PAGE = 500;

/** The branch changed while it was read, or its search lost elements between pages. */
export class Unsteady extends Error {}

/** @implements {Source} */
export class Branch {
  #server;
  #project;
  #ref;
  #signal;

  /**
   * @param {Server} server
   * @param {string} project
   * @param {string} ref
   * @param {AbortSignal} [signal]
   */
  constructor(server, project, ref, signal) {
    // An id becomes part of a path, and must not lead to another route.
    const odd = [project, ref].find((id) => !/^\w[\w.-]*$/.test(id));
    if (odd !== undefined) throw new Refusal(`"${odd}" is not the id of a project or ref in MMS.`);
    this.#server = server;
    this.#project = project;
    this.#ref = ref;
    this.#signal = signal;
  }

  /**
   * @param {"GET" | "PUT" | "POST"} method
   * @param {string} route
   * @param {object} [body]
   */
  #request(method, route, body) {
    return this.#server.request(method, `/projects/${this.#project}/refs/${this.#ref}/${route}`, body, this.#signal);
  }

  /** @returns {Promise<string>} */
  async newestCommit() {
    const { commits } = await this.#request("GET", "commits?limit=1");
    if (typeof commits?.[0]?.id !== "string") throw new Refusal(`The ref ${this.#ref} of ${this.#project} has no commit.`);
    return commits[0].id;
  }

  /** Search sees only the newest commit, so any other is read whole. */
  async at(/** @type {string} */ commit) {
    const answer = await this.#request("GET", `elements?${new URLSearchParams({ commitId: commit })}`).catch((error) => {
      throw error instanceof Denial && error.status === 400 ? new Refusal(`MMS has no commit ${commit}.`) : error;
    });
    return new Snapshot(elementsOf(answer));
  }

  /**
   * It also looks in mounted projects.
   * @param {string[]} ids
   */
  async get(ids, query = "") {
    const pages = [];
    for (let from = 0; from < ids.length; from += PAGE) {
      const elements = ids.slice(from, from + PAGE).map((id) => ({ id }));
      pages.push(elementsOf(await this.#request("PUT", `elements${query}`, { elements })));
    }
    return pages.flat();
  }

  /** @param {Element} owner */
  async below(owner) {
    if (this.#server.version === 3) return this.get([owner.id], "?recurse=true");
    // Search does not look in mounted projects by itself.
    const isMounted = owner._projectId && owner._projectId !== this.#project;
    const home = isMounted ? new Branch(this.#server, owner._projectId, owner._refId ?? "master", this.#signal) : this;
    return home.#search({ params: { ownerId: owner.id }, recurse: { id: "ownerId" } });
  }

  /**
   * @param {string} feature
   * @param {string} value
   */
  async where(feature, value) {
    if (this.#server.version === 4) return this.#search({ params: { [feature]: value } });
    const filter = [{ _projectId: this.#project }, { _inRefIds: this.#ref }, { [feature]: value }].map((term) => ({ term }));
    const ids = new Set();
    for (let from = 0; ids.size === from; from += PAGE) {
      const page = await this.#request("PUT", "search", { query: { bool: { filter } }, sort: ["id"], from, size: PAGE });
      for (const { id } of elementsOf({ elements: [], ...page })) ids.add(id);
    }
    // MMS 3 hands over its index as it is, and only the elements route says what is current.
    return this.get([...ids]);
  }

  /** @param {object} question */
  async #search(question) {
    /** @type {Map<string, Element>} */
    const found = new Map();
    for (;;) {
      const from = found.size;
      const answer = await this.#request("POST", "search", { ...question, from, size: PAGE });
      const page = elementsOf(answer);
      for (const element of page) found.set(element.id, element);
      if (found.size >= (answer.total ?? 0)) return [...found.values()];
      if (page.length === 0 || found.size !== from + page.length) throw new Unsteady();
    }
  }
}

/**
 * A whole branch at one commit. It has no mounted projects.
 * @implements {Source}
 */
export class Snapshot {
  #elements;
  #children;

  /** @param {Element[]} elements */
  constructor(elements) {
    this.#elements = new Map(elements.map((element) => [element.id, element]));
    /** @type {Map<string | undefined, Element[]>} */
    const children = new Map();
    for (const element of this.#elements.values()) {
      if (!children.get(element.ownerId)?.push(element)) children.set(element.ownerId, [element]);
    }
    this.#children = children;
  }

  /** @param {string[]} ids */
  async get(ids) {
    return ids.flatMap((id) => this.#elements.get(id) ?? []);
  }

  /** @param {Element} owner */
  async below(owner) {
    const found = new Set(this.#children.get(owner.id));
    for (const element of found) this.#children.get(element.id)?.forEach((child) => found.add(child));
    return [...found];
  }

  /**
   * @param {string} feature
   * @param {string} value
   */
  async where(feature, value) {
    return [...this.#elements.values()].filter((element) => element[feature] === value);
  }
}

/**
 * @param {{ elements?: unknown }} answer
 * @returns {Element[]}
 */
function elementsOf({ elements }) {
  if (!Array.isArray(elements)) throw new Refusal("The server's answer has no list of elements. Is this the address of an MMS?");
  return elements.filter((element) => typeof element?.id === "string");
}
