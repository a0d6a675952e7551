// The editor for a model's text. It is bundled with CodeMirror, and loaded when first shown.

import { defaultKeymap, history, historyField, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { sysml } from "./sysml.js";

/** @import { Place, Severity } from "../api/protocol.js" */

/** How long typing must pause before the model is checked again. */
const PAUSE_MS = 350;

/** @type {WeakMap<File, object>} The cursor and the undo history with which each file was left. */
const left = new WeakMap();

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "13px" },
  "&.cm-focused": { outline: "2px solid var(--accent)", outlineOffset: "-2px" },
  ".cm-scroller": { fontFamily: "var(--mono)" },
  ".cm-content": { caretColor: "var(--ink) !important" },
  ".cm-activeLine": { background: "var(--panel) !important" },
  ".cm-gutters, .cm-panels, .cm-tooltip, .cm-button, .cm-textfield": {
    background: "var(--panel) !important",
    borderColor: "var(--rule) !important",
    color: "var(--ink) !important",
  },
  ".cm-lineNumbers": { color: "var(--quiet)" },
});

/**
 * @param {HTMLElement} element
 * @param {File} file
 * @param {(edited: File) => void} onEdit
 */
export async function edit(element, file, onEdit) {
  let timer = 0;
  const hand = () => {
    timer = 0;
    file = new File([view.state.doc.toString()], file.name);
    onEdit(file);
  };
  const extensions = [
    sysml,
    theme,
    history(),
    lineNumbers(),
    lintGutter(),
    highlightActiveLine(),
    bracketMatching(),
    indentOnInput(),
    indentUnit.of("    "),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
    EditorView.contentAttributes.of({ "aria-label": `Text of ${file.name}`, tabindex: "0" }),
    EditorView.updateListener.of(({ docChanged }) => {
      if (!docChanged) return;
      clearTimeout(timer);
      timer = setTimeout(hand, PAUSE_MS);
    }),
  ];
  const fields = { history: historyField };
  const state = left.has(file)
    ? EditorState.fromJSON(left.get(file), { extensions }, fields)
    : EditorState.create({ doc: await file.text(), extensions });
  // In a shadow root CodeMirror adopts its styles, which a strict Content-Security-Policy allows.
  const root = element.shadowRoot ?? element.attachShadow({ mode: "open" });
  const view = new EditorView({ state, parent: root, root, scrollTo: EditorView.scrollIntoView(state.selection.main, { y: "center" }) });

  const range = (/** @type {Place} */ { line, column, length }) => {
    const { doc } = view.state;
    const from = Math.min(doc.length, doc.line(Math.min(line, doc.lines)).from + column - 1);
    return { from, to: Math.min(doc.length, from + length) };
  };
  return {
    /** @param {{ place: Place, severity: Severity, message: string }[]} marks */
    mark(marks) {
      // They are of a text that has been typed over, and new ones will follow.
      if (timer) return;
      const diagnostics = marks.map(({ place, severity, message }) => ({
        ...range(place),
        severity: severity === "note" ? /** @type {const} */ ("info") : severity,
        message,
      }));
      view.dispatch(setDiagnostics(view.state, diagnostics));
    },
    /** @param {Place} place */
    goTo(place) {
      const { from, to } = range(place);
      view.dispatch({ selection: { anchor: from, head: to }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
      view.focus();
    },
    close() {
      clearTimeout(timer);
      if (timer) hand();
      left.set(file, view.state.toJSON(fields));
      view.destroy();
    },
  };
}
