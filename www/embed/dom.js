// Builds elements. Children that are strings stay text.

import * as assets from "../assets.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) => h("label", { className: "field" }, label, control);

/**
 * A form's button, which Enter also presses. The form is never submitted, so it works in a sandbox
 * without `allow-forms`, and what was typed cannot end up in an address.
 * @param {string} label
 * @param {() => unknown} act
 */
export function action(label, act) {
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    act();
  };
  return h("button", { onclick }, label);
}

/** @type {Promise<CSSStyleSheet> | undefined} */
let sheet;

/** Gives a shadow root the workbench's colours and controls, and the diagram's. */
export async function style(/** @type {ShadowRoot} */ root) {
  sheet ??= Promise.all(["style.css", "base.css", "diagram.css", "embed/embed.css"].map(assets.text)).then((texts) =>
    new CSSStyleSheet().replace(texts.join("\n").replace(/:root\b|^body\b/gm, ":host")),
  );
  root.adoptedStyleSheets = [await sheet];
}
