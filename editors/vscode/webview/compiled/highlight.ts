import type { RootContent } from "hast";
import matlab from "highlight.js/lib/languages/matlab";
import r from "highlight.js/lib/languages/r";
import sql from "highlight.js/lib/languages/sql";
import xml from "highlight.js/lib/languages/xml";
import { createLowlight } from "lowlight";
import { html } from "../dom";

const lowlight = createLowlight({ matlab, r, sql, xml });

export function highlightCode(language: string, code: string): (Node | string)[] {
  return lowlight.registered(language) ? lowlight.highlight(language, code).children.map(toNode) : [code];
}

function toNode(node: RootContent): Node | string {
  if (node.type !== "element") return node.type === "text" ? node.value : "";
  return html("span", { className: [node.properties.className].flat().join(" ") }, ...node.children.map(toNode));
}

/** Each atom is a unit with its connective, so that lines break between atoms. */
export function highlightTgd(tgd: string): HTMLElement[] {
  return tgd.split(/(?=[∧→])/).map((atom) => {
    const [, connective, relation, rest] = /^([∧→]\s*)?([^(]*)(.*)$/s.exec(atom) ?? [];
    return html(
      "span",
      { className: connective?.startsWith("→") ? "atom conclusion" : "atom" },
      html("span", { className: "connective" }, connective),
      html("span", { className: "relation" }, relation),
      rest,
    );
  });
}
