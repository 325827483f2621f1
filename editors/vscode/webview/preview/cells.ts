import type { Cell } from "../../src/protocol";

const collator = new Intl.Collator("en", { numeric: true });

/** Nulls come last in both directions. */
export function compareCells(a: Cell, b: Cell, direction: 1 | -1): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (typeof a === "number" && typeof b === "number") return direction * (a - b);
  return direction * collator.compare(String(a), String(b));
}

/** One format for a column of measures, so that the points line up and the smallest keeps its leading digits. */
export function measureFormat(values: number[]): (value: number) => string {
  const fractional = values.filter((value) => !Number.isInteger(value));
  const smallest = fractional.reduce((least, value) => Math.min(least, Math.abs(value)), Infinity);
  const useful = Math.min(6, Math.max(2, 3 - Math.floor(Math.log10(smallest))));
  let digits = 0;
  while (digits < useful && fractional.some((value) => Number(value.toFixed(digits)) !== value)) digits++;
  const fixed = new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  const fits = (size: number): boolean => size === 0 || (size >= 1e-4 && size < 1e18);
  return (value) => (fits(Math.abs(value)) ? fixed.format(value) : value.toExponential(3));
}
