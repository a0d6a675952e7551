// A stand-in for MMS 3 and 4 on loopback, with their reading routes, paging and errors.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { example } from "./harness.js";

export const TOKEN = "token-7f3a9c";
export const PROJECT = "PROJECT-spacecraft";
/** Fewer than the loader asks for, so that a small model takes several pages. */
const PAGE = 20;

export const elementsOf = (name) => JSON.parse(readFileSync(example(name), "utf8")).elements;

/** Starts a server on loopback. `respond` gets each request with its `path`, `query` and JSON `body`. */
export async function listen(respond) {
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const text = Buffer.concat(await request.toArray()).toString();
    respond(Object.assign(request, { path: pathname, query: searchParams, body: text ? JSON.parse(text) : undefined }), response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const stop = () => (server.closeAllConnections(), server.close());
  return { origin: `http://127.0.0.1:${server.address().port}`, stop };
}

export class Mms {
  /** Newest first. The fix of the Spacecraft came first, and was then lost. */
  commits = [
    { id: "c2", elements: elementsOf("spacecraft.json") },
    { id: "c1", elements: elementsOf("spacecraft-fixed.json") },
  ];
  /** The elements of the project "PROJECT-library", which is mounted. */
  mounted = [];
  isPublic = false;
  allowsOtherOrigins = true;
  /** Answers in the server's place when it returns true. */
  intercept = () => false;
  requests = [];

  static async start(version = 4) {
    const mms = Object.assign(new Mms(), { version, prefix: version === 3 ? "/alfresco/service" : "" });
    const { origin, stop } = await listen((request, response) => mms.#respond(request, response));
    return Object.assign(mms, { url: origin + mms.prefix, stop });
  }

  #respond(request, response) {
    if (this.allowsOtherOrigins) {
      response.setHeader("access-control-allow-origin", "*");
      response.setHeader("access-control-allow-methods", "GET, PUT, POST");
      response.setHeader("access-control-allow-headers", "authorization, content-type");
    }
    if (request.method === "OPTIONS") return response.end();
    this.requests.push(request);
    if (this.intercept(request, response)) return;
    const answer = this.#answer(request);
    const [status, body] = typeof answer === "number" ? [answer, { messages: [] }] : [200, answer];
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }

  #answer({ method, path, query, body, headers }) {
    const isThree = this.version === 3;
    if (method === "POST" && path === this.prefix + (isThree ? "/api/login" : "/authentication")) {
      if (body.username !== "reader" || body.password !== "secret") return isThree ? 403 : 401;
      return isThree ? { data: { ticket: TOKEN } } : { token: TOKEN };
    }
    const login = isThree ? `Basic ${btoa(`ROLE_TICKET:${TOKEN}`)}` : `Bearer ${TOKEN}`;
    if (headers.authorization ? headers.authorization !== login : !this.isPublic) return 401;
    const [, project, route] = path.slice(this.prefix.length).match(/^\/projects\/([^/]+)\/refs\/master\/(\w+)$/) ?? [];
    if (project === "PROJECT-closed") return 403;
    if (![PROJECT, "PROJECT-library"].includes(project)) return 404;
    const commit = this.commits.find(({ id }) => id === (query.get("commitId") ?? this.commits[0].id));
    if (!commit) return isThree ? 400 : 404;
    const stamped = (elements, _projectId) => elements.map((each) => ({ ...each, _projectId, _refId: "master", _inRefIds: "master" }));
    const mounted = stamped(this.mounted, "PROJECT-library");
    const own = project === PROJECT ? stamped(commit.elements, PROJECT) : mounted;
    const below = (found, all) => {
      for (const owner of found) found.push(...all.filter((each) => each.ownerId === owner.id));
      return found;
    };
    const matching = (terms) => own.filter((each) => Object.entries(terms).every(([key, value]) => each[key] === value));

    switch (`${method} ${route}`) {
      case "GET commits":
        return { commits: this.commits.slice(0, Number(query.get("limit"))).map(({ id }) => ({ id })) };
      case "GET elements":
        return { elements: own };
      case "PUT elements": {
        if (body.elements.length === 0) return 400;
        const all = [...own, ...mounted];
        const found = all.filter(({ id }) => body.elements.some((wanted) => wanted.id === id));
        return { elements: isThree && query.has("recurse") ? below(found, all) : found };
      }
      case "PUT search":
        if (!isThree) return 405;
        return { elements: matching(Object.assign({}, ...body.query.bool.filter.map(({ term }) => term))).slice(body.from, body.from + body.size) };
      case "POST search": {
        if (isThree) return 405;
        const found = body.recurse ? below(matching(body.params), own) : matching(body.params);
        return { total: found.length, elements: found.slice(body.from, body.from + Math.min(PAGE, body.size)) };
      }
      default:
        return 405;
    }
  }
}
