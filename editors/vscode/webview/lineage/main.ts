import type { Lineage } from "../../src/protocol";
import { html, placeholder, showPage } from "../dom";
import { connect } from "../host";
import type { Id } from "./graph";
import { Picture } from "./picture";
import "./style.css";

const KINDS = ["source", "table", "mapping", "derived", "result"];
/** Below this, names cannot be read, so a large graph scrolls unless the user zooms out. */
const READABLE_ZOOM = 0.7;

const send = connect<"lineage">(render);
const legend = html("span", { className: "legend" });
const canvas = html("main");
let current: Lineage | null = null;
let picture: Picture | undefined;
let chosenZoom: number | undefined;

showPage(
  html(
    "header",
    {},
    legend,
    html("span", { className: "spacer" }),
    html("button", { ariaLabel: "Zoom out", onclick: () => setZoom(zoom() / 1.25) }, "−"),
    html("button", { ariaLabel: "Zoom in", onclick: () => setZoom(zoom() * 1.25) }, "+"),
    html("button", { onclick: () => setZoom(fittingZoom()) }, "Fit"),
  ),
  canvas,
);
window.onresize = () => setZoom(chosenZoom);
canvas.onpointermove = ({ buttons, movementX, movementY }) => {
  if (buttons === 1) canvas.scrollBy(-movementX, -movementY);
};
canvas.onwheel = (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  setZoom(zoom() * Math.exp(-event.deltaY / 400));
};

function render(lineage: Lineage | null): void {
  const isSameGraph = shape(lineage) === shape(current);
  current = lineage;
  if (!lineage?.nodes.length) {
    picture = undefined;
    legend.replaceChildren();
    canvas.replaceChildren(placeholder("Open a program to see how its cubes depend on each other."));
    return;
  }
  if (!isSameGraph) {
    picture = new Picture(lineage, open);
    canvas.replaceChildren(picture.element);
    setZoom(chosenZoom);
  }
  const kinds = KINDS.filter((kind) => lineage.nodes.some((node) => node.kind === kind));
  legend.replaceChildren(
    ...kinds.map((kind) => html("span", { className: `key ${kind}` }, kind)),
    lineage.truncated ? `the ${lineage.nodes.length} statements nearest the cursor` : "",
  );
  picture?.setFocus(lineage.focus ?? undefined);
}

/** What the picture depends on. Moving the cursor or a statement leaves it as it is. */
function shape(lineage: Lineage | null): string {
  return JSON.stringify(lineage, (key, value: unknown) => (key === "location" || key === "focus" ? undefined : value));
}

function open(id: Id): void {
  const node = current?.nodes.find((node) => node.id === id);
  if (node) send({ kind: "open", location: node.location });
}

function fittingZoom(): number {
  if (!picture) return 1;
  return Math.min(1.1, canvas.offsetWidth / picture.layout.width, canvas.offsetHeight / picture.layout.height) * 0.99;
}

function zoom(): number {
  return chosenZoom ?? Math.max(READABLE_ZOOM, fittingZoom());
}

function setZoom(chosen: number | undefined): void {
  chosenZoom = chosen && Math.min(3, chosen);
  picture?.element.setAttribute("width", String(picture.layout.width * zoom()));
}
