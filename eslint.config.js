import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target"] },
  js.configs.recommended,
  { files: ["web/api/**", "web/app/js/**", "web/editor/**", "www/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["web/worker/js/**", "web/drawing/js/**"],
    languageOptions: { sourceType: "script", globals: { ...globals.worker, wasm_bindgen: "readonly" } },
  },
  { files: ["web/offline/**"], languageOptions: { sourceType: "script", globals: globals.serviceworker } },
  { files: ["web/package/**"], languageOptions: { globals: globals.node } },
  // Tests hand functions to the page, so they see both worlds.
  { files: ["tests/**", "scripts/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
