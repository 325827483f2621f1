import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import { INITIAL, Registry } from "vscode-textmate";

const registry = new Registry({
  onigLib: loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm")).then(() => ({
    createOnigScanner: (patterns) => new OnigScanner(patterns),
    createOnigString: (text) => new OnigString(text),
  })),
  loadGrammar: async (scope) => JSON.parse(readFileSync(`syntaxes/${scope.replace("source.", "")}.json`, "utf8")),
});

const cases = [
  ["exl", "cube CITTÀ(d: day) -> n from x", { cube: "storage.type", CITTÀ: "entity.name.type", day: "support.type" }],
  [
    "exl",
    "A := sum(B, group by quarter) // c",
    { sum: "entity.name.function", quarter: "variable", "// c": "comment" },
  ],
  ["exl", 'A := f("C:\\") + 1e-9', { "1e-9": "constant.numeric" }],
  ["exl", "`a // b` := 2", { "`a // b`": "entity.name.type", 2: "constant.numeric" }],
  [
    "wrangle",
    '"peak" << t"kwh" -> max',
    { '"peak"': "entity.name.type", kwh: "variable", max: "entity.name.function" },
  ],
  ["atlas", "Select 'it''s' from t -- c", { Select: "keyword", from: "keyword", "-- c": "comment" }],
];

for (const [language, line, expected] of cases) {
  test(line, async () => {
    const grammar = await registry.loadGrammar(`source.${language}`);
    const { tokens } = grammar.tokenizeLine(line, INITIAL);
    for (const [text, scope] of Object.entries(expected)) {
      const token = tokens.find(({ startIndex, endIndex }) => line.slice(startIndex, endIndex) === text);
      assert.ok(token?.scopes.at(-1).startsWith(scope), `${text} is ${token?.scopes.join(" ")}`);
    }
  });
}
