// Run from the repository's root, so that the page's script is within reach.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "prefer-const": "error" } },
  { files: ["cli/templates/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["lang-tests/browser/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
