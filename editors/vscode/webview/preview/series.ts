import type { Cell, Column } from "../../src/protocol";

export interface Point {
  /** Consecutive periods have consecutive steps. */
  step: number;
  period: string;
  value: number;
}

export interface Series {
  name: string;
  points: Point[];
}

const DAY = 86_400_000;

const inYear = (count: number) => (period: string) =>
  Number(period.slice(0, 4)) * count + Number(/\d+$/.exec(period)?.[0]);

/** ISO week 1 is the one with 4 January, and 1 January 1970 was a Thursday. */
function weekStep(period: string): number {
  const fourthOfJanuary = Date.parse(`${period.slice(0, 4)}-01-04`) / DAY;
  return Math.floor((fourthOfJanuary + 3) / 7) + Number(period.slice(-2));
}

const STEPS = new Map<string, (period: string) => number>([
  ["day", (period) => Date.parse(period) / DAY],
  ["week", weekStep],
  ["month", inYear(12)],
  ["quarter", inYear(4)],
  ["semester", inYear(2)],
  ["year", Number],
]);

/** A cube's rows as series along its last time dimension. There are none if no line could be drawn. */
export function toSeries(columns: Column[], rows: Cell[][]): Series[] {
  const time = columns.findLastIndex(({ type }) => STEPS.has(type));
  const stepOf = STEPS.get(columns[time]?.type ?? "");
  if (!stepOf) return [];
  const byKey = new Map<string, Series>();
  for (const row of rows) {
    const value = row.at(-1);
    if (typeof value !== "number") continue;
    const members = row.slice(0, -1).toSpliced(time, 1);
    const key = JSON.stringify(members);
    const series = byKey.get(key) ?? { name: members.join(" · "), points: [] };
    const period = String(row[time]);
    series.points.push({ step: stepOf(period), period, value });
    byKey.set(key, series);
  }
  const all = [...byKey.values()];
  for (const { points } of all) points.sort((a, b) => a.step - b.step);
  return all.some(({ points }) => points.length > 1) ? all : [];
}

/** Round values that enclose the range, about `count` steps apart. */
export function ticks(low: number, high: number, count: number): number[] {
  const span = Math.max(high - low, Math.abs(high) * 1e-6) || 1;
  const magnitude = 10 ** Math.floor(Math.log10(span / count));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude * count * 1.3 >= span) ?? 10);
  const first = Math.floor(low / step);
  const length = Math.max(2, Math.ceil(high / step) - first + 1);
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}
