// Work in progress in the browser's storage, and in a link. `work` is described in web/app/src/work.rs.

/** @typedef {{ files: File[], work: object }} Kept */

const VERSION = 1;
const MOST_KEPT = 24;
/** Far less than browsers take, but about what mail and chat programs pass on whole. */
const LONGEST_LINK = 32_000;
/** Of a link's contents before compression. */
const MOST_SHARED_BYTES = 8 * 2 ** 20;

/** @type {Promise<IDBDatabase> | undefined} */
let database;
/** @type {Map<string, File[]>} What this page has stored under each id. Files are large, and seldom change. */
const storedFiles = new Map();

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function outcome(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {IDBTransactionMode} mode */
async function stores(mode) {
  const names = ["work", "files"];
  database ??= outcome(
    Object.assign(indexedDB.open("statewalk", 1), {
      /** @this {IDBOpenDBRequest} */
      onupgradeneeded() {
        for (const name of names) this.result.createObjectStore(name, { keyPath: "id" });
      },
    }),
  );
  const transaction = (await database).transaction(names, mode);
  return { transaction, works: transaction.objectStore("work"), contents: transaction.objectStore("files") };
}

/** @param {unknown} version */
function requireKnown(version) {
  if (version !== VERSION) throw new Error(`it has version ${version}, and this Statewalk knows only ${VERSION}`);
}

/**
 * Rejects where there is no storage, or no room in it.
 * @param {string} id
 * @param {File[]} files
 * @param {object} work
 */
export async function keep(id, files, work) {
  const { transaction, works, contents } = await stores("readwrite");
  const ended = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  works.put({ version: VERSION, id, time: Date.now(), names: files.map((file) => file.name), work });
  const stored = storedFiles.get(id);
  const isStored = stored?.length === files.length && files.every((file, position) => file === stored[position]);
  // Another tab may have dropped them to make room.
  if (!isStored || !(await outcome(contents.count(id)))) {
    contents.put({ id, files });
    for (const old of newestFirst(await outcome(works.getAll())).slice(MOST_KEPT)) {
      works.delete(old.id);
      contents.delete(old.id);
    }
  }
  await ended;
  storedFiles.set(id, files);
}

/** @param {{ id: string, time: number, names: string[] }[]} records */
const newestFirst = (records) => records.sort((a, b) => b.time - a.time);

/**
 * @param {string} id
 * @returns {Promise<Kept | undefined>}
 */
export async function recall(id) {
  const found = await stores("readonly").catch(() => undefined);
  if (!found) return undefined;
  const [record, content] = await Promise.all([outcome(found.works.get(id)), outcome(found.contents.get(id))]);
  if (!record || !content) return undefined;
  requireKnown(record.version);
  return { files: content.files, work: record.work };
}

export async function recent() {
  const records = newestFirst(await outcome((await stores("readonly")).works.getAll()));
  const style = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short" });
  return records.map(({ id, names, time }) => ({ id, names, date: new Date(time).toLocaleString(undefined, style) }));
}

/** @param {string} id */
export async function forget(id) {
  const { works, contents } = await stores("readwrite");
  works.delete(id);
  await outcome(contents.delete(id));
}

/** @param {Uint8Array} bytes */
const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

/**
 * A link to this page that carries the files and the work in its fragment, which no server sees.
 * The contents are a line of JSON that gives each file's name and size, then the files' bytes.
 * @param {File[]} files
 * @param {object} work
 */
export async function shareLink(files, work) {
  const tooLarge = (/** @type {string} */ size) =>
    new Error(
      `This is too large for a link, which holds ${LONGEST_LINK.toLocaleString("en")} characters: ${size}. ` +
        "Send the model's files and a saved trace instead.",
    );
  const head = JSON.stringify({ files: files.map(({ name, size }) => ({ name, size })), work });
  const contents = new Blob([head, "\n", ...files]);
  if (contents.size > MOST_SHARED_BYTES) throw tooLarge(`it has ${Math.round(contents.size / 2 ** 20)} MB`);
  const packed = await new Response(contents.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const text = toBase64(new Uint8Array(packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const link = `${location.href.split(/[?#]/)[0]}#share=${VERSION}.${text}`;
  if (link.length > LONGEST_LINK) throw tooLarge(`it needs ${link.length.toLocaleString("en")}`);
  return link;
}

/**
 * @param {string} shared What follows `#share=`.
 * @returns {Promise<Kept>}
 */
export async function unshare(shared) {
  const [version, text = ""] = shared.split(".");
  requireKnown(Number(version));
  if (text.length > LONGEST_LINK) throw new Error("it is longer than any that Statewalk makes");
  try {
    const packed = new Blob([fromBase64(text.replaceAll("-", "+").replaceAll("_", "/"))]);
    const bytes = new Uint8Array(await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
    let end = bytes.indexOf("\n".charCodeAt(0)) + 1;
    /** @type {{ files: { name: string, size: number }[], work: object }} */
    const { files, work } = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
    return { files: files.map(({ name, size }) => new File([bytes.subarray(end, (end += size))], name)), work };
  } catch (cause) {
    throw new Error("it is cut short or damaged. Copy the whole link, or ask for it again", { cause });
  }
}
