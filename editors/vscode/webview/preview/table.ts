import type { Cell, Column, Preview } from "../../src/protocol";
import { html } from "../dom";
import { compareCells, measureFormat } from "./cells";

/** Rows are added this many at a time, as the table is scrolled. */
const PAGE = 200;

const NUMERIC = /^(number|int|double|real)\??$/i;

export class Table {
  readonly element = html("div", { className: "rows", tabIndex: 0, onscroll: () => this.extendNearEnd() });
  private readonly body = html("tbody");
  private readonly headings: HTMLElement[];
  private readonly writers: ((cell: Cell) => HTMLElement)[];
  private order: { column: number; direction: 1 | -1 } | undefined;
  private unsorted: Cell[][] = [];
  private rows: Cell[][] = [];

  constructor({ columns, rows }: Preview) {
    this.writers = columns.map((column, index) =>
      cellWriter(
        column,
        rows.map((row) => row[index] ?? null),
      ),
    );
    this.headings = columns.map(({ name, type }, index) =>
      html(
        "th",
        { className: classOf(type) },
        html(
          "button",
          { title: type, onclick: () => this.sortBy(index) },
          name,
          !name.startsWith(type) && html("small", {}, type),
        ),
      ),
    );
    const head = html("tr", {}, ...this.headings);
    this.element.append(html("table", {}, html("thead", {}, head), this.body));
  }

  show(rows: Cell[][]): void {
    const order = this.order;
    this.unsorted = rows;
    this.rows = order
      ? rows.toSorted((a, b) => compareCells(a[order.column] ?? null, b[order.column] ?? null, order.direction))
      : rows;
    this.body.replaceChildren();
    this.element.scrollTop = 0;
    this.extend();
  }

  /** Ascending, then descending, then as computed. */
  private sortBy(column: number): void {
    if (this.order?.column !== column) this.order = { column, direction: 1 };
    else this.order = this.order.direction === 1 ? { column, direction: -1 } : undefined;
    const direction = this.order?.direction === 1 ? "ascending" : "descending";
    this.headings.forEach((heading, index) => (heading.ariaSort = index === this.order?.column ? direction : null));
    this.show(this.unsorted);
  }

  private extendNearEnd(): void {
    const { scrollTop, clientHeight, scrollHeight } = this.element;
    if (scrollTop + 2 * clientHeight > scrollHeight) this.extend();
  }

  private extend(): void {
    const start = this.body.childElementCount;
    for (const row of this.rows.slice(start, start + PAGE)) {
      const cells = this.writers.map((write, index) => write(row[index] ?? null));
      this.body.append(html("tr", {}, ...cells));
    }
  }
}

function classOf(type: string): string {
  if (type === "source") return "source";
  return NUMERIC.test(type) ? "numeric" : "";
}

function cellWriter({ type }: Column, cells: Cell[]): (cell: Cell) => HTMLElement {
  const format = type === "number" ? measureFormat(cells.filter((cell) => typeof cell === "number")) : String;
  const className = classOf(type);
  return (cell) => {
    const text = typeof cell === "number" ? format(cell) : String(cell);
    return html("td", { className: cell === null ? `${className} null` : className, title: String(cell) }, text);
  };
}
