// An MMS server and the login for it. No other file sees a token.
//
// A token is a private field of the one `Server` that it belongs to, and leaves only in that server's
// Authorization header. A server that a link named has none, and cannot be signed in to.

import * as assets from "../../assets.js";
import { Refusal } from "../../verifier.js";
import { config } from "../config.js";

const ALFRESCO = "/alfresco/service";

/** MMS answered with an error. */
export class Denial extends Refusal {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export class Server {
  /** @type {string | undefined} */
  #token;
  /** @type {string | undefined} The key under which View Editor keeps its login in localStorage. */
  #storedLogin;
  #isTrusted;
  #url;

  /**
   * @param {string} address
   * @param {{ isTrusted: boolean, version?: 3 | 4, storedLogin?: string }} options
   */
  constructor(address, { isTrusted, version, storedLogin }) {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (!url || !["https:", "http:"].includes(url.protocol) || url.username || url.password || url.search || url.hash) {
      throw new Refusal("The address of an MMS starts with https:// or http://, and has no user name, ? or #.");
    }
    const path = url.pathname.replace(/\/+$/, "");
    const isAlfresco = path.endsWith(ALFRESCO);
    this.version = version ?? (isAlfresco ? 3 : 4);
    this.#url = url.origin + (this.version === 3 && !path ? ALFRESCO : path);
    this.#isTrusted = isTrusted;
    this.#storedLogin = storedLogin;
  }

  get url() {
    return this.#url;
  }

  /** Whether the deployment or the user gave this address. */
  get isTrusted() {
    return this.#isTrusted;
  }

  /**
   * @param {string} username
   * @param {string} password
   * @param {AbortSignal} [signal]
   */
  async signIn(username, password, signal) {
    if (!this.#isTrusted) throw new Refusal("A login is never sent to an address from a link.");
    const path = this.version === 3 ? "/api/login" : "/authentication";
    const answer = await this.#send("POST", path, { username, password }, {}, signal).catch((error) => {
      const isWrong = error instanceof Denial && [400, 401, 403].includes(error.status);
      throw isWrong ? new Refusal(`MMS at ${this.url} did not accept this user name and password.`) : error;
    });
    const token = this.version === 3 ? answer.data?.ticket : answer.token;
    if (!isToken(token)) throw new Refusal(`${this.url} gave no login. Is it the address of MMS ${this.version}?`);
    this.#token = token;
  }

  /**
   * @param {"GET" | "PUT" | "POST"} method
   * @param {string} path
   * @param {object} [body]
   * @param {AbortSignal} [signal]
   */
  request(method, path, body, signal) {
    const token = this.#token ?? stored(this.#storedLogin);
    // Alfresco takes a ticket as a password, which keeps it out of the URL.
    const authorization = token && (this.version === 3 ? `Basic ${btoa(`ROLE_TICKET:${token}`)}` : `Bearer ${token}`);
    return this.#send(method, path, body, authorization ? { authorization } : {}, signal);
  }

  /**
   * Errors are told in our own words, since a server's text might repeat the request's headers.
   * @param {string} method
   * @param {string} path
   * @param {object | undefined} body
   * @param {{ authorization?: string }} login
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  async #send(method, path, body, login, signal) {
    const { timeoutSeconds } = await config();
    const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
    /** @returns {(error: Error) => never} */
    const fail = (/** @type {string} */ cause) => () => {
      signal?.throwIfAborted();
      throw new Refusal(`MMS at ${this.url} ${timeout.aborted ? `did not answer within ${timeoutSeconds} s` : cause}.`);
    };
    const response = await fetch(this.#url + path, {
      method,
      headers: { accept: "application/json", ...(body && { "content-type": "application/json" }), ...login },
      body: body && JSON.stringify(body),
      redirect: "manual",
      credentials: "omit",
      cache: "no-store",
      referrerPolicy: "no-referrer",
      signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]),
    }).catch(fail(`cannot be reached, or does not let ${self.origin} read it. Check the address, and MMS's CORS settings`));
    if (response.type === "opaqueredirect") {
      throw new Refusal(`MMS at ${this.url} answered with a redirect, which is not followed. Use its final address.`);
    }
    if (!response.ok) throw new Denial(`MMS at ${this.url} ${denial(response.status, "authorization" in login)}.`, response.status);
    const answer = await response.json().catch(fail("broke off, or did not answer with JSON"));
    return answer ?? {};
  }
}

/**
 * @param {number} status
 * @param {boolean} hasLogin
 */
function denial(status, hasLogin) {
  if (status === 401) return hasLogin ? "no longer accepts your login (401). Sign in again" : "needs a login (401)";
  if (status === 403) return `does not let ${hasLogin ? "you" : "guests"} read this project (403). Its administrator can give access`;
  if (status === 404 || status === 410) return `has no such project, ref or commit (${status})`;
  return `answered with status ${status}`;
}

/** @returns {token is string} */
const isToken = (/** @type {unknown} */ token) => typeof token === "string" && /^[!-~]+$/.test(token);

/** It is read for each request, since View Editor renews it. A sandboxed frame has no storage. */
function stored(/** @type {string | undefined} */ key) {
  try {
    const token = key && localStorage.getItem(key);
    return isToken(token) ? token : undefined;
  } catch {
    return undefined;
  }
}

/** @type {Promise<Server | undefined> | undefined} */
let configured;
/** @type {Map<string, Server>} Those that the user typed. A login lasts as long as the page. */
const typed = new Map();

/** The MMS of this deployment: the one in config.json, or else that of a View Editor on the same origin. */
export async function configuredServer() {
  const { mms, viewEditorConfig } = await config();
  if (!mms) return (configured ??= viewEditorServer(viewEditorConfig));
  // The element may run in a page of another origin, whose storage is no business of this deployment's.
  const home = new URL(assets.address("config.json"));
  const storedLogin = home.origin === self.origin ? mms.storedLogin : undefined;
  return (configured ??= Promise.resolve(new Server(new URL(mms.url, home).href, { ...mms, storedLogin, isTrusted: true })));
}

/** The address and the stored login come from one origin, so they belong together. */
async function viewEditorServer(/** @type {string | null} */ path) {
  if (!path || assets.isSingleFile()) return undefined;
  const found = await fetch(new URL(path, location.origin), { mode: "same-origin", redirect: "error" })
    .then((response) => (response.ok ? response.json() : undefined))
    .catch(() => undefined);
  if (typeof found?.apiUrl !== "string") return undefined;
  return new Server(new URL(found.apiUrl, location.origin).href, { isTrusted: true, storedLogin: "token" });
}

/** The server for an address that the user typed. */
export async function typedServer(/** @type {string} */ address) {
  const server = new Server(address.trim(), { isTrusted: true });
  const known = await knownServer(server.url);
  if (!known) typed.set(server.url, server);
  return known ?? server;
}

/** The server for an address from a link or an attribute. Unless it is known already, it is read as a guest. */
export async function linkedServer(/** @type {string} */ address) {
  const server = new Server(address, { isTrusted: false });
  return (await knownServer(server.url)) ?? server;
}

/** @param {string} url */
async function knownServer(url) {
  const own = await configuredServer();
  return own?.url === url ? own : typed.get(url);
}
