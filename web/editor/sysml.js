// Colours and indentation for SysML v2 text. The verifier, not this, decides what is a mistake.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const KEYWORDS = new Set(
  `abstract accept action after alias all and assert assign assume at attribute bind comment connect connection constraint
   decide def default defer do doc done else end entry enum exhibit exit first flow fork from if implies import in inout
   interface item join loop merge new not objective of or out package parallel part perform port private public redefines ref
   require requirement return send specializes state subject subsets succession then to transition until verification
   verify via when while xor`.split(/\s+/),
);

const language = StreamLanguage.define({
  name: "sysml",
  startState: () => ({ inComment: false, depth: 0 }),
  token(stream, state) {
    if (state.inComment || stream.match(/^\/\/?\*/)) {
      state.inComment = !stream.match(/^.*?\*\//);
      if (state.inComment) stream.skipToEnd();
      return "comment";
    }
    if (stream.match(/^\/\/.*/)) return "comment";
    if (stream.match(/^"(?:[^"\\]|\\.)*"?/)) return "string";
    if (stream.match(/^'(?:[^'\\]|\\.)*'?/)) return null;
    if (stream.match(/^(?:\d+(?:\.\d+)?(?:e[-+]?\d+)?|(?:true|false)\b)/)) return "number";
    if (stream.match(/^\w+/)) return KEYWORDS.has(stream.current()) ? "keyword" : null;
    const sign = stream.next();
    state.depth = Math.max(0, state.depth + Number(sign === "{") - Number(sign === "}"));
    return null;
  },
  indent: (state, rest, context) => Math.max(0, state.depth - Number(rest.startsWith("}"))) * context.unit,
  languageData: { commentTokens: { line: "//" }, indentOnInput: /^\s*\}$/ },
});

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--accent)" },
  { tag: tags.comment, color: "var(--quiet)", fontStyle: "italic" },
  { tag: [tags.number, tags.string], color: "var(--value)" },
]);

export const sysml = [language, syntaxHighlighting(colours)];
