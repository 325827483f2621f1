import { html, svg } from "../dom";
import { measureFormat } from "./cells";
import { ticks, type Point, type Series } from "./series";

/** As many as the theme has colours. */
const MOST_SERIES = 6;
const MARGIN = { top: 10, right: 36, bottom: 24, left: 60 };
const LABEL_WIDTH = 90;

const axisFormat = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 8 });

interface Scale {
  x: (point: Point) => number;
  y: (value: number) => number;
}

/** A line for each series. The legend gives the values at the period under the pointer. */
export class Chart {
  private readonly legend = html("div", { className: "legend" });
  private readonly plot = html("div", { className: "plot" });
  readonly element = html("figure", {}, this.legend, this.plot);
  private series: Series[] = [];
  private leftOut = 0;

  constructor() {
    new ResizeObserver(() => this.draw()).observe(this.plot);
  }

  show(series: Series[]): void {
    this.series = series.slice(0, MOST_SERIES);
    this.leftOut = series.length - this.series.length;
    this.element.hidden = series.length === 0;
    this.draw();
  }

  private draw(): void {
    const points = this.series.flatMap((series) => series.points).sort((a, b) => a.step - b.step);
    const [first, last] = [points[0], points.at(-1)];
    if (!first || !last) return;
    const values = points.map(({ value }) => value).sort((a, b) => a - b);
    const format = measureFormat(values);
    this.describe(last, format);

    const { clientWidth: width, clientHeight: height } = this.plot;
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const levels = ticks(values[0] ?? 0, values.at(-1) ?? 0, Math.max(2, Math.floor(height / 48)));
    const along = linear(first.step, last.step, MARGIN.left, right);
    const scale: Scale = {
      x: ({ step }) => along(step),
      y: linear(levels[0] ?? 0, levels.at(-1) ?? 1, bottom, MARGIN.top),
    };
    const marker = svg("line", { class: "marker", y1: MARGIN.top, y2: bottom, x1: -1, x2: -1 });
    const picture = svg(
      "svg",
      { width, height, role: "img", "aria-label": "Line chart of the rows" },
      ...levels.flatMap((level) => gridLine(level, scale.y(level), right)),
      ...periodLabels(points, scale, height - 6),
      marker,
      ...this.series.map((series, index) => svg("path", { class: `line series-${index}`, d: trace(series, scale) })),
    );
    picture.onpointermove = ({ clientX }) => {
      const distance = (point: Point): number => Math.abs(scale.x(point) - clientX + left);
      const left = picture.getBoundingClientRect().left;
      const nearest = points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
      for (const end of ["x1", "x2"]) marker.setAttribute(end, String(scale.x(nearest)));
      this.describe(nearest, format);
    };
    this.plot.replaceChildren(picture);
  }

  private describe({ step, period }: Point, format: (value: number) => string): void {
    const entries = this.series.map(({ name, points }, index) => {
      const point = points.find((point) => point.step === step);
      const value = html("b", {}, point ? format(point.value) : "absent");
      return html("span", { className: `entry series-${index}` }, name, value);
    });
    const more = this.leftOut > 0 ? [html("span", {}, `and ${this.leftOut} more: filter to choose`)] : [];
    this.legend.replaceChildren(html("b", {}, period), ...entries, ...more);
  }
}

function linear(from: number, to: number, start: number, end: number): (value: number) => number {
  return (value) => start + ((value - from) / (to - from)) * (end - start);
}

function gridLine(level: number, y: number, right: number): SVGElement[] {
  return [
    svg("line", { class: level === 0 ? "grid zero" : "grid", x1: MARGIN.left, x2: right, y1: y, y2: y }),
    svg("text", { x: MARGIN.left - 8, y: y + 4, "text-anchor": "end" }, axisFormat.format(level)),
  ];
}

function periodLabels(points: Point[], scale: Scale, y: number): SVGElement[] {
  const labels = [];
  let free = 0;
  for (const point of points) {
    const x = scale.x(point);
    if (x < free) continue;
    labels.push(svg("text", { x, y, "text-anchor": "middle" }, point.period));
    free = x + LABEL_WIDTH;
  }
  return labels;
}

/** The line breaks at a gap. Each stretch opens with a stroke of no length, so that a lone value shows as a dot. */
function trace({ points }: Series, scale: Scale): string {
  const strokes = points.map((point, index) => {
    const place = `${scale.x(point).toFixed(1)},${scale.y(point.value).toFixed(1)}`;
    return points[index - 1]?.step === point.step - 1 ? `L${place}` : `M${place}h0`;
  });
  return strokes.join("");
}
