// A trace as a sequence diagram, drawn by core/report. Only what is near the view is drawn.

import * as assets from "../assets.js";
import { h } from "./dom.js";

/** @import { Trace } from "../protocol.js" */

/** The drawing is renewed each time that the view has scrolled this far, and reaches as far beyond it. */
const STRIDE = 1000;
/** A wide diagram shrinks to fit, but no further than stays readable. */
const SMALLEST_SCALE = 0.7;

/** Fills `place` with the diagram, scrolled to its end, where the answer is. */
export async function drawSequence(/** @type {HTMLElement} */ place, /** @type {Trace} */ trace) {
  const { Diagram } = await assets.crate("statewalk-web-sequence");
  const diagram = new Diagram(trace);
  const [head, body] = [svg(diagram.width, diagram.headHeight), svg(diagram.width, diagram.height)];
  const view = h("div", { className: "run", tabIndex: 0, role: "img", ariaLabel: `Sequence diagram. ${trace.conclusion.join(". ")}` });
  view.append(h("div", { className: "heads" }, head), body);
  place.replaceChildren(view);

  let drawnAt = NaN;
  const draw = () => {
    const scale = body.clientWidth / diagram.width || 1;
    const strides = Math.floor(view.scrollTop / scale / STRIDE);
    if (strides === drawnAt) return;
    drawnAt = strides;
    // core/report has escaped every name.
    body.innerHTML = diagram.body((strides - 1) * STRIDE, (strides + 2) * STRIDE + view.clientHeight / scale);
  };
  head.innerHTML = diagram.head();
  view.onscroll = draw;
  view.scrollTop = view.scrollHeight;
  draw();
}

/**
 * @param {number} width
 * @param {number} height
 */
function svg(width, height) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  element.setAttribute("class", "sequence");
  element.setAttribute("viewBox", `0 0 ${width} ${height}`);
  Object.assign(element.style, { maxWidth: `${width}px`, minWidth: `${width * SMALLEST_SCALE}px` });
  return element;
}
