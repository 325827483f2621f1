import type { Views } from "../../src/messages";
import type { Compiled } from "../../src/protocol";
import { html, placeholder, showPage } from "../dom";
import { connect } from "../host";
import { highlightCode, highlightTgd } from "./highlight";
import "./style.css";

const send = connect<"compiled">(render);
const title = html("h1");
const picker = html("select", { ariaLabel: "Target", onchange: () => send({ kind: "target", name: picker.value }) });
const copy = html("button", { onclick: () => send({ kind: "copy" }) }, "Copy");
const content = html("main");
showPage(html("header", {}, title, html("span", { className: "spacer" }), picker, copy), content);

function render({ compiled, targets, target }: Views["compiled"]["state"]): void {
  title.textContent = compiled?.name ?? "";
  copy.hidden = !compiled;
  picker.replaceChildren(...targets.map(({ name }) => html("option", { selected: name === target }, name)));
  content.replaceChildren(...(compiled ? sections(compiled) : [placeholder("Put the cursor in a statement.")]));
}

function sections({ tgd, materialization, language, code }: Compiled): HTMLElement[] {
  const generated = html(
    "section",
    {},
    html("h2", {}, language),
    html("pre", { className: "code" }, ...highlightCode(language, code)),
  );
  if (!tgd) return [generated];
  const mapping = html(
    "section",
    {},
    html("h2", {}, "Schema mapping"),
    html("div", { className: "tgd" }, ...highlightTgd(tgd)),
    materialization && html("p", { className: "muted" }, materialization),
  );
  return [mapping, generated];
}
