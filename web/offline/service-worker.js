// Keeps a copy of the whole site for when there is no network. While there is one, the site is used
// as it is served, so nobody sees an old version. No other request is touched: no model, and nothing of MMS.
// scripts/finish-site puts FILES and VERSION before this text.

/* global FILES, VERSION */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const home = worker.registration.scope;
/** Several sites may share an origin, and with it the names of caches. */
const prefix = `statewalk ${home} `;
const addresses = new Set(FILES.map((name) => new URL(name, home).href));

async function copySite() {
  const cache = await caches.open(prefix + VERSION);
  const copy = async (/** @type {string} */ address) => {
    const response = await fetch(address, { cache: "no-cache" });
    if (!response.ok) throw new Error(`${address} gave status ${response.status}`);
    // Some hosts redirect index.html to its folder, and a page cannot be opened from a redirected response.
    await cache.put(address, new Response(response.body, { headers: response.headers }));
  };
  await Promise.all([...addresses].map(copy));
  await worker.skipWaiting();
}

async function dropOlderCopies() {
  const older = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== prefix + VERSION);
  await Promise.all(older.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

worker.addEventListener("install", (event) => event.waitUntil(copySite()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOlderCopies()));
worker.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const address = origin + pathname.replace(/\/$/, "/index.html");
  if (event.request.method !== "GET" || !addresses.has(address)) return;
  const copy = async () => (await caches.match(address, { cacheName: prefix + VERSION })) ?? Response.error();
  event.respondWith(fetch(event.request).catch(copy));
});
