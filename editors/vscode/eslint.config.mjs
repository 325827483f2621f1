// For all of the repository's JavaScript and TypeScript: `npm run lint` runs it from the top folder.

import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const grammarWords = "alias blank choice field grammar optional prec repeat repeat1 reserved seq sym token RustRegex";

export default defineConfig(
  { ignores: ["target/", "editors/vscode/dist/", "editors/vscode/build/"] },
  js.configs.recommended,
  { files: ["**/*.{js,mjs}"], languageOptions: { globals: globals.node } },
  {
    files: ["tree-sitter-exl/**/*.js"],
    languageOptions: { globals: Object.fromEntries(grammarWords.split(" ").map((word) => [word, "readonly"])) },
    rules: { "no-unused-vars": ["error", { argsIgnorePattern: "^[_$]$" }] },
  },
  // Rhino runs these two. Each generated script declares `exl` before the helpers that it needs.
  { files: ["crates/compile/src/kettle/*.js"], languageOptions: { globals: { exl: "readonly" } } },
  { files: ["tests/integration/flows/*.js"], languageOptions: { globals: { ...globals.rhino, javax: "readonly" } } },
  { files: ["editors/vscode/test/**/*.ts"], extends: [typescript.configs.recommended] },
  {
    files: ["editors/vscode/{src,webview}/**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
);
