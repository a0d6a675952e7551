// Takes from a project what one block needs.
//
// Whatever a package holds directly, such as a block, signal or event, is a unit. A unit is taken
// whole or not at all, since half a block would be read as another block. Of packages and
// stereotypes only the names are taken: through them, everything refers to everything.

import { Refusal } from "../../verifier.js";

/** @import { Element, Source } from "./branch.js" */

const CONTAINERS = new Set(["Package", "Model", "Profile", "Project", "Mount"]);
const WITHOUT_MEANING = new Set(["Comment", "Diagram"]);
/** These change what a block does although it does not refer to them, by the feature that names their subject. */
const BEARING = { Usage: "clientIds", DurationConstraint: "constrainedElementIds", TimeConstraint: "constrainedElementIds" };
/** The tag of a simulation configuration that gives bare times their unit, in Cameo's two ways to write a tag. */
const TIME_UNIT = "_17_0_2_4_e9b034a_1375243667590_937487_3242";
const TAG_FEATURES = ["tagDefinitionId", "definingFeatureId"];
const SEARCHES_AT_ONCE = 6;
const MOST_ELEMENTS = 1_000_000;

/**
 * The elements with these ids, and all that they need.
 * @param {Source} source
 * @param {string[]} ids
 * @param {(elements: number) => void} onProgress
 * @returns {Promise<{ elements: Element[], qualifiedName: string[] }>} The name is the first id's, if that is no package.
 */
export async function gather(source, ids, onProgress) {
  const gathering = new Gathering(source, onProgress);
  await gathering.learn(ids);
  const roots = ids.map((id) => gathering.known.get(id) ?? refuse(`MMS has no element ${id} in this project and ref (404).`));
  const bearing = (await Promise.all(Object.keys(BEARING).map((type) => source.where("type", type)))).flat();
  const timeUnits = (await Promise.all(TAG_FEATURES.map((feature) => source.where(feature, TIME_UNIT)))).flat();

  await gathering.takeWhole(roots.filter(isContainer));
  await gathering.close(ids);
  for (;;) {
    const wanted = bearing.filter((element) => gathering.bearsOnWhatIsTaken(element));
    if (wanted.length === 0) break;
    wanted.forEach((element) => gathering.take(element));
    await gathering.close([]);
  }
  // Only the tag: the rest of a configuration would bring in the system that it runs.
  await gathering.learn(timeUnits.map((tag) => tag.id));
  for (const tag of timeUnits) gathering.takeAlone(tag);

  const [root] = roots;
  const names = gathering.ancestry(root).map((element) => (element.type === "Model" ? "" : (element.name ?? "")));
  const named = isContainer(root) ? [] : names.slice(0, [...names, ""].indexOf(""));
  return { elements: gathering.elements(), qualifiedName: named.reverse() };
}

class Gathering {
  /** @type {Map<string, Element>} All that has been read. */
  known = new Map();
  /** @type {Map<string, Element>} */
  #taken = new Map();
  /** @type {Map<string, Element>} */
  #named = new Map();
  /** @type {Set<string>} */
  #asked = new Set();
  /** @type {Set<string>} What the taken elements refer to, as far as it has not been followed. */
  #references = new Set();
  #source;
  #onProgress;

  /**
   * @param {Source} source
   * @param {(elements: number) => void} onProgress
   */
  constructor(source, onProgress) {
    this.#source = source;
    this.#onProgress = onProgress;
  }

  elements() {
    return [...new Map([...this.#named, ...this.#taken]).values()];
  }

  /** Reads these elements and their owners, a level of owners at a time. */
  async learn(/** @type {string[]} */ ids) {
    for (let wanted = ids; wanted.length > 0; ) {
      const unasked = [...new Set(wanted)].filter((id) => !this.#asked.has(id));
      unasked.forEach((id) => this.#asked.add(id));
      const found = await this.#source.get(unasked.filter((id) => !this.known.has(id)));
      for (const element of found) this.known.set(element.id, element);
      wanted = unasked.flatMap((id) => this.known.get(id)?.ownerId || []);
    }
  }

  /** The element, its owner, and so on. */
  ancestry(/** @type {Element} */ element) {
    const chain = new Set([element]);
    for (const each of chain) chain.add(this.known.get(each.ownerId ?? "") ?? each);
    return [...chain];
  }

  /** Follows references, from these ids on, until none is new. */
  async close(/** @type {string[]} */ ids) {
    ids.forEach((id) => this.#references.add(id));
    while (this.#references.size > 0) {
      const wanted = [...this.#references].filter((id) => !this.#taken.has(id));
      this.#references.clear();
      await this.learn(wanted);
      /** @type {Map<string, Element>} */
      const units = new Map();
      for (const element of wanted.flatMap((id) => this.known.get(id) ?? [])) {
        const chain = this.#name(element);
        const unit = chain[[...chain.map(isContainer), true].indexOf(true) - 1];
        if (unit && unit.type !== "Stereotype" && !this.#taken.has(unit.id)) units.set(unit.id, unit);
      }
      await this.takeWhole([...units.values()]);
    }
  }

  /** @param {Element[]} units */
  async takeWhole(units) {
    const remaining = units.values();
    const work = async () => {
      for (const unit of remaining) {
        // An event owns only values, which are written within it.
        const below = unit.type?.endsWith("Event") ? [] : await this.#source.below(unit);
        [unit, ...below].forEach((element) => this.take(element));
        this.#onProgress(this.#taken.size);
      }
    };
    await Promise.all(Array.from({ length: SEARCHES_AT_ONCE }, work));
  }

  /** @param {Element} element */
  take(element) {
    if (this.#taken.has(element.id)) return;
    if (this.#taken.size >= MOST_ELEMENTS) refuse("The block needs more than a million elements. Check an export of it on the command line.");
    if (!this.known.has(element.id)) this.known.set(element.id, element);
    this.#taken.set(element.id, element);
    if (!WITHOUT_MEANING.has(element.type ?? "")) referencesOf(element).forEach((id) => this.#references.add(id));
  }

  /** Takes the element and its owners' names, and nothing that it refers to. */
  takeAlone(/** @type {Element} */ element) {
    this.#name(element);
    this.#taken.set(element.id, element);
  }

  /** @param {Element} element */
  bearsOnWhatIsTaken(element) {
    const subjects = element[BEARING[/** @type {keyof BEARING} */ (element.type)]];
    return !this.#taken.has(element.id) && Array.isArray(subjects) && subjects.some((id) => this.#taken.has(id));
  }

  /** Keeps the names of the element and its owners, and returns them whole. */
  #name(/** @type {Element} */ element) {
    const chain = this.ancestry(element);
    for (const { id, type, name, ownerId, appliedStereotypeIds, _appliedStereotypeIds } of chain) {
      this.#named.set(id, { id, type, name, ownerId, appliedStereotypeIds, _appliedStereotypeIds });
    }
    return chain;
  }
}

const isContainer = (/** @type {Element} */ element) => CONTAINERS.has(element.type ?? "");

/** The ids that an element names, also in the values written within it. Keys that start with `_` are MMS's own. */
function referencesOf(/** @type {Element} */ element) {
  /** @type {string[]} */
  const ids = [];
  const own = new Set();
  const objects = [element];
  for (const object of objects) {
    own.add(object.id);
    for (const [key, values] of Object.entries(object)) {
      if (key.startsWith("_") && key !== "_appliedStereotypeIds") continue;
      for (const value of [values].flat()) {
        if (value && typeof value === "object") objects.push(value);
        else if (value && typeof value === "string" && /Ids?$/.test(key)) ids.push(value);
      }
    }
  }
  return ids.filter((id) => !own.has(id));
}

/** @returns {never} */
function refuse(/** @type {string} */ message) {
  throw new Refusal(message);
}
