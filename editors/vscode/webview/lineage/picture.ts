import type { Point } from "@dagrejs/dagre";
import type { Lineage, LineageNode } from "../../src/protocol";
import { svg } from "../dom";
import { relatives, type Id } from "./graph";
import { arrange, type Box, type Layout } from "./layout";

const LONGEST_LABEL = 30;
/** The widths of a character in the two monospaced labels. */
const NAME_PITCH = 7.4;
const DETAIL_PITCH = 6.2;

/** The drawn graph. */
export class Picture {
  readonly element: SVGSVGElement;
  readonly layout: Layout;
  private readonly nodes = new Map<Id, SVGElement>();
  private readonly edges: { from: Id; to: Id; path: SVGElement }[];
  private focus: Id | undefined;

  constructor(
    private readonly lineage: Lineage,
    private readonly open: (id: Id) => void,
  ) {
    this.layout = arrange(
      lineage,
      ({ name, detail }) => 26 + Math.max(shorten(name).length * NAME_PITCH, shorten(detail).length * DETAIL_PITCH),
    );
    const { width, height, groups, edges, nodes } = this.layout;
    this.edges = edges.map(({ from, to, points }) => ({
      from,
      to,
      path: svg("path", { class: "edge", d: curve(points) }),
    }));
    this.element = svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}` },
      ...groups.map(({ head, box }) => drawGroup(head, box)),
      ...this.edges.map(({ path }) => path),
      ...nodes.map(({ node, box }) => this.drawNode(node, box)),
    );
  }

  /** Marks the statement at the cursor, and brings it into view. */
  setFocus(id: Id | undefined): void {
    this.focus = id;
    this.nodes.forEach((element, own) => element.classList.toggle("focus", own === id));
    this.emphasize(id);
    if (id !== undefined) this.nodes.get(id)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  private emphasize(id: Id | undefined): void {
    const related = id === undefined ? undefined : relatives(this.lineage, id);
    const isUnrelated = (other: Id): boolean => related !== undefined && !related.has(other);
    this.nodes.forEach((element, own) => element.classList.toggle("faded", isUnrelated(own)));
    for (const { from, to, path } of this.edges) {
      path.classList.toggle("faded", isUnrelated(from) || isUnrelated(to));
      path.classList.toggle("direct", from === id || to === id);
    }
  }

  private drawNode({ id, name, kind, detail, materialization }: LineageNode, { x, y, width, height }: Box): SVGElement {
    const element = svg(
      "g",
      { class: `node ${kind}`, transform: `translate(${x} ${y})`, tabindex: 0, role: "link", "aria-label": name },
      svg("title", {}, [`${name} (${kind})`, detail, materialization].filter(Boolean).join("\n")),
      svg("rect", { class: "card", width, height, rx: 6 }),
      svg("rect", { class: "stripe", x: 6, y: 8, width: 3, height: height - 16, rx: 1.5 }),
      svg("text", { class: "name", x: 16, y: detail ? 18 : 25 }, shorten(name)),
      svg("text", { class: "detail", x: 16, y: 33 }, shorten(detail)),
    );
    element.onclick = () => this.open(id);
    element.onkeydown = ({ key }) => {
      if (key === "Enter") this.open(id);
    };
    element.onpointerenter = () => this.emphasize(id);
    element.onpointerleave = () => this.emphasize(this.focus);
    this.nodes.set(id, element);
    return element;
  }
}

function drawGroup({ name }: LineageNode, box: Box): SVGElement {
  return svg(
    "g",
    { class: "group" },
    svg("rect", { ...box, rx: 10 }),
    svg("text", { x: box.x + 10, y: box.y + 13 }, `one tgd: ${shorten(name)}`),
  );
}

/** Level at every point, with an arrowhead at the last. */
function curve(points: Point[]): string {
  const strokes = points.map(({ x, y }, index) => {
    const previous = points[index - 1];
    if (!previous) return `M${x},${y}`;
    const middle = (previous.x + x) / 2;
    return `C${middle},${previous.y} ${middle},${y} ${x},${y}`;
  });
  return `${strokes.join("")}m-5,-3.5l5,3.5l-5,3.5`;
}

function shorten(label: string): string {
  return label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label;
}
