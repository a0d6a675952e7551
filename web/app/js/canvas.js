// A diagram of the model that can be panned, zoomed, clicked and highlighted.

import { call } from "./drawing.js";

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */
/** @typedef {{ width: number, height: number, isSaved: boolean, body: string, boxes: Record<string, Box>, opens: object }} Picture */

const SMALLEST_SCALE = 0.01;
const LARGEST_SCALE = 4;
/** A diagram opens whole only if its text stays readable. */
const READABLE_SCALE = 0.72;
const LARGEST_FIT = 1.25;
const KEY_STEP = 60;
/** A press that moves further is a drag, not a click. */
const SLACK = 4;

export class Canvas {
  #element;
  #svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  #listening = new AbortController();
  #resizing = new ResizeObserver(() => this.#resized());
  /** @type {Picture | undefined} */
  #picture;
  /** @type {{ outline: object, views: object[], placement: string, shape: number } | undefined} */
  #asked;
  /** @type {string | undefined} What was just clicked is in view, and must stay under the pointer. */
  #clicked;
  #x = 0;
  #y = 0;
  #scale = 1;
  #wasMoved = false;
  #isDrawing = false;
  /** @type {Record<string, string[]>} */
  #highlights = {};
  /** @type {string[]} */
  #wanted = [];
  /** @type {string | undefined} */
  #selected;
  /** @type {Map<Element, string>} Each keyed group, with the classes that it was drawn with. */
  #groups = new Map();

  /**
   * @param {HTMLElement} element
   * @param {(key: string, isDouble: boolean) => void} onPick
   */
  constructor(element, onPick) {
    this.#element = element;
    this.#svg.classList.add("drawing");
    this.#svg.ariaHidden = "true";
    element.append(this.#svg);
    this.#resizing.observe(element);
    const options = { signal: this.#listening.signal, passive: false };
    element.addEventListener("wheel", (event) => this.#wheel(event), options);
    element.addEventListener("keydown", (event) => this.#key(event), options);
    let travelled = 0;
    /** @type {PointerEvent | undefined} Of a press that began here. */
    let last;
    const press = (/** @type {PointerEvent} */ event) => ([travelled, last] = [0, event]);
    const drag = (/** @type {PointerEvent} */ event) => {
      if (!(event.buttons & 1)) last = undefined;
      if (event.pointerId !== last?.pointerId) return;
      travelled += Math.hypot(event.x - last.x, event.y - last.y);
      if (travelled > SLACK) {
        element.setPointerCapture(event.pointerId);
        this.#pan(event.x - last.x, event.y - last.y);
      }
      last = event;
    };
    const pick = (/** @type {MouseEvent} */ { target, detail }) => {
      const key = target instanceof Element && target.closest("[data-key]")?.getAttribute("data-key");
      if (key && travelled <= SLACK) onPick((this.#clicked = key), detail === 2);
    };
    element.addEventListener("pointerdown", press, options);
    element.addEventListener("pointermove", drag, options);
    element.addEventListener("click", pick, options);
  }

  /**
   * Gives nothing if another diagram was asked for meanwhile.
   * @param {object} outline
   * @param {object[]} views
   * @param {string} placement
   */
  async show(outline, views, placement) {
    const asked = (this.#asked = { outline, views, placement, shape: this.#shape() });
    this.#isDrawing = true;
    const text = await call("picture", outline, views, placement, asked.shape).catch((error) => error);
    if (asked !== this.#asked) return undefined;
    this.#isDrawing = false;
    this.#picture = text instanceof Error ? undefined : JSON.parse(text);
    // The drawing has escaped every name.
    this.#svg.innerHTML = this.#picture?.body ?? "";
    if (!this.#picture) throw text;
    const { width, height, isSaved, opens } = this.#picture;
    this.#svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    const groups = [...this.#svg.querySelectorAll("[data-key]")];
    this.#groups = new Map(groups.map((group) => [group, group.getAttribute("class") ?? ""]));
    this.#wasMoved = false;
    this.#resized();
    this.mark(this.#highlights, this.#selected);
    return { isSaved, opens };
  }

  /**
   * @param {Record<string, string[]>} highlights
   * @param {string | undefined} selected
   */
  mark(highlights, selected) {
    [this.#highlights, this.#selected] = [highlights, selected];
    for (const [group, own] of this.#groups) {
      const key = group.getAttribute("data-key") ?? "";
      const classes = [own, ...(highlights[key] ?? []), ...(key === selected ? ["selected"] : [])].join(" ");
      if (classes !== group.getAttribute("class")) group.setAttribute("class", classes);
    }
  }

  /** Brings the first of these elements that is drawn into the middle, unless it is in view. */
  reveal(/** @type {string[]} */ keys) {
    const wasClicked = keys.length === 1 && keys[0] === this.#clicked;
    this.#clicked = undefined;
    if (wasClicked) return;
    this.#wanted = keys;
    const box = keys.map((key) => this.#picture?.boxes[key]).find(Boolean);
    if (!box) return;
    const shift = (/** @type {number} */ start, /** @type {number} */ length, /** @type {number} */ room) => {
      if (start >= 0 && start + length <= room) return 0;
      return Math.max(8, (room - length) / 2) - start;
    };
    const scale = this.#scale;
    this.#move(
      shift(this.#x + box.x * scale, box.width * scale, this.#element.clientWidth),
      shift(this.#y + box.y * scale, box.height * scale, this.#element.clientHeight),
      !this.#wasMoved,
    );
  }

  /** About a point of the element, or else its middle. */
  zoom(/** @type {number} */ factor, x = this.#element.clientWidth / 2, y = this.#element.clientHeight / 2) {
    const scale = Math.min(LARGEST_SCALE, Math.max(SMALLEST_SCALE, this.#scale * factor));
    const shrinkage = 1 - scale / this.#scale;
    this.#scale = scale;
    this.#pan((x - this.#x) * shrinkage, (y - this.#y) * shrinkage);
  }

  fit() {
    this.#scale = this.#fitting();
    this.#wasMoved = true;
    this.#move(0, 0, true);
  }

  /** The diagram as an SVG file, highlighted as it is now. */
  document() {
    return call("standalone", this.#picture, this.#highlights);
  }

  close() {
    this.#asked = undefined;
    this.#listening.abort();
    this.#resizing.disconnect();
    this.#svg.remove();
  }

  #shape() {
    return Math.max(1, this.#element.clientWidth) / Math.max(1, this.#element.clientHeight);
  }

  /** Diagrams that stand side by side are arranged anew for a frame of quite another shape. */
  #resized() {
    if (this.#wasMoved) return this.#move(0, 0);
    this.#frame();
    const asked = this.#asked;
    if (!this.#picture || !asked || this.#isDrawing || asked.views.length < 2) return;
    if (Math.abs(Math.log(this.#shape() / asked.shape)) > Math.log(1.5)) {
      this.show(asked.outline, asked.views, asked.placement).catch(reportError);
    }
  }

  #fitting() {
    const { width = 1, height = 1 } = this.#picture ?? {};
    const fitting = Math.min(this.#element.clientWidth / width, this.#element.clientHeight / height);
    return Math.max(SMALLEST_SCALE, Math.min(LARGEST_FIT, fitting));
  }

  #frame() {
    [this.#x, this.#y, this.#scale] = [0, 0, Math.max(READABLE_SCALE, this.#fitting())];
    this.#move(0, 0, true);
    this.reveal(this.#wanted);
  }

  #pan(/** @type {number} */ right, /** @type {number} */ down) {
    this.#wasMoved = true;
    this.#move(right, down);
  }

  /** Some of the diagram always stays in view. Moved snugly, it leaves no room unused, or else is centred. */
  #move(/** @type {number} */ right, /** @type {number} */ down, snugly = false) {
    if (!this.#picture) return;
    const [width, height] = [this.#picture.width * this.#scale, this.#picture.height * this.#scale];
    const held = (/** @type {number} */ start, /** @type {number} */ length, /** @type {number} */ room) => {
      if (snugly && length <= room) return (room - length) / 2;
      const margin = snugly ? room : Math.min(KEY_STEP, length);
      return Math.max(margin - length, Math.min(room - margin, start));
    };
    this.#x = held(this.#x + right, width, this.#element.clientWidth);
    this.#y = held(this.#y + down, height, this.#element.clientHeight);
    Object.assign(this.#svg.style, { width: `${width}px`, height: `${height}px`, translate: `${this.#x}px ${this.#y}px` });
  }

  /** A pinch on a touchpad arrives as the wheel with Ctrl. */
  #wheel(/** @type {WheelEvent} */ event) {
    event.preventDefault();
    const { left, top } = this.#element.getBoundingClientRect();
    const turn = Math.max(-40, Math.min(40, event.deltaY));
    if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-turn / 160), event.x - left, event.y - top);
    else this.#pan(-event.deltaX, -event.deltaY);
  }

  #key(/** @type {KeyboardEvent} */ event) {
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => this.#pan(KEY_STEP, 0),
      ArrowRight: () => this.#pan(-KEY_STEP, 0),
      ArrowUp: () => this.#pan(0, KEY_STEP),
      ArrowDown: () => this.#pan(0, -KEY_STEP),
      "+": () => this.zoom(1.25),
      "=": () => this.zoom(1.25),
      "-": () => this.zoom(0.8),
      0: () => this.fit(),
    };
    if (event.altKey || event.ctrlKey || event.metaKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  }
}
