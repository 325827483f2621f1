import type { Views } from "../../src/messages";
import type { Preview } from "../../src/protocol";
import { html, placeholder, showPage } from "../dom";
import { connect } from "../host";
import { Chart } from "./chart";
import { toSeries } from "./series";
import { Table } from "./table";
import "./style.css";

const send = connect<"preview">(render);

function render(state: Views["preview"]["state"]): void {
  switch (state.kind) {
    case "idle":
      showPage(placeholder("Choose Preview above a statement to see its rows."));
      break;
    case "running":
      showPage(placeholder("Computing…", html("button", { onclick: () => send({ kind: "cancel" }) }, "Cancel")));
      break;
    case "failed":
      showPage(html("pre", { className: "failure", role: "alert" }, state.message));
      break;
    case "done":
      showPreview(state.preview, state.milliseconds);
  }
}

function showPreview(preview: Preview, milliseconds: number): void {
  const isCheck = typeof preview.passed === "boolean";
  const table = new Table(preview);
  const chart = new Chart();
  const filter = html("input", {
    type: "search",
    placeholder: "Filter rows",
    ariaLabel: "Filter rows",
    oninput: update,
  });

  function update(): void {
    const words = filter.value.toLowerCase().split(/\s+/);
    const rows = preview.rows.filter((row) => words.every((word) => row.join(" ").toLowerCase().includes(word)));
    table.show(rows);
    chart.show(isCheck ? [] : toSeries(preview.columns, rows));
  }

  const hasRows = preview.rows.length > 0;
  showPage(
    html(
      "header",
      {},
      html("h1", {}, preview.name),
      isCheck &&
        html(
          "span",
          { className: preview.passed ? "verdict passed" : "verdict failed" },
          preview.passed ? "passed" : "failed",
        ),
      html(
        "span",
        { className: "muted" },
        `${extent(preview, isCheck ? "offender" : "row")} · ${Math.round(milliseconds)} ms`,
      ),
      html("span", { className: "spacer" }),
      hasRows && filter,
    ),
    ...preview.notes.map((note) => html("p", { className: "note" }, note)),
    hasRows && html("main", {}, table.element, chart.element),
    !hasRows && placeholder(preview.passed ? "The check holds at every key." : "There are no rows."),
  );
  update();
}

function extent({ rows, total }: Preview, noun: string): string {
  const counted = (count: number): string => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
  if (total === null) return `first ${counted(rows.length)}`;
  return total > rows.length ? `first ${rows.length.toLocaleString("en")} of ${counted(total)}` : counted(total);
}
