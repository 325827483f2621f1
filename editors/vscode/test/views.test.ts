import assert from "node:assert/strict";
import { test } from "node:test";
import { byKey } from "../src/protocol";
import { composedGroups, relatives } from "../webview/lineage/graph";
import { arrange } from "../webview/lineage/layout";
import { compareCells, measureFormat } from "../webview/preview/cells";
import { ticks, toSeries } from "../webview/preview/series";

const columns = (...types) => types.map((type) => ({ name: type, type }));

test("periods that follow each other across a year's end are one step apart", () => {
  const pairs = [
    ["day", "2019-12-31", "2020-01-01"],
    ["week", "2020-W53", "2021-W01"],
    ["week", "2021-W52", "2022-W01"],
    ["month", "2019-12", "2020-01"],
    ["quarter", "2019-Q4", "2020-Q1"],
    ["semester", "2019-S2", "2020-S1"],
    ["year", 2019, 2020],
  ];
  for (const [type, earlier, later] of pairs) {
    const [{ points }] = toSeries(columns(type, "number"), [
      [later, 2],
      [earlier, 1],
    ]);
    assert.equal(points[1].step - points[0].step, 1, String(earlier));
  }
});

test("the other dimensions name the series", () => {
  const rows = [
    ["2020", "IT", 1],
    ["2020", "FR", 2],
    ["2021", "IT", 3],
  ];
  const series = toSeries(columns("year", "text", "number"), rows);
  assert.deepEqual(
    series.map(({ name, points }) => [name, points.length]),
    [
      ["IT", 2],
      ["FR", 1],
    ],
  );
  assert.deepEqual(toSeries(columns("text", "text", "number"), rows), []);
});

test("an axis encloses its values, a constant too", () => {
  assert.deepEqual(ticks(-0.3, 0.9, 3), [-0.5, 0, 0.5, 1]);
  for (const value of [0, 5, -1e12]) {
    const levels = ticks(value, value, 4);
    assert.ok(levels[0] <= value && value <= levels.at(-1) && levels[0] < levels.at(-1));
  }
});

test("no measure is shown as zero unless it is", () => {
  const shown = (...values) => values.map(measureFormat(values));
  assert.deepEqual(shown(1200, 3), ["1,200", "3"]);
  assert.deepEqual(shown(1.5, 2.25), ["1.50", "2.25"]);
  assert.deepEqual(shown(1 / 3, 1e-9), ["0.333333", "1.000e-9"]);
});

test("numbers sort by value, and nulls last", () => {
  assert.deepEqual(
    [null, 10, -2, 9].sort((a, b) => compareCells(a, b, 1)),
    [-2, 9, 10, null],
  );
  assert.deepEqual(
    [null, 10, -2, 9].sort((a, b) => compareCells(a, b, -1)),
    [10, 9, -2, null],
  );
});

const lineage = {
  nodes: [{ id: "A" }, { id: "B", composedInto: "C" }, { id: "C", composedInto: "D" }, { id: "D" }, { id: "E" }],
  edges: ["AB", "BC", "CD", "AE"].map(([from, to]) => ({ from, to })),
};

test("a group holds every statement composed into its head, however indirectly", () => {
  const groups = [...composedGroups(lineage.nodes)].map(([id, head]) => id + head.id);
  assert.deepEqual(groups.sort(), ["BD", "CD", "DD"]);
  const {
    groups: [{ box: group }],
    nodes,
  } = arrange(lineage, () => 80);
  const inside = nodes.filter(({ box }) => box.x > group.x && box.y > group.y && box.y < group.y + group.height);
  assert.deepEqual(
    inside.map(({ node }) => node.id),
    ["B", "C", "D"],
  );
});

test("a sibling is no relative", () => {
  assert.deepEqual([...relatives(lineage, "C")].sort(), ["A", "B", "C", "D"]);
});

test("statements that share a name each keep their own code", () => {
  const statements = ["where", "total", "where"].map((name, line) => ({ name, code: `line ${line}` }));
  assert.deepEqual([...byKey(statements).values()], statements);
});
