import uPlot from "uplot";
import { axisLabel, type ChartData, type Series } from "./data";

const WHOLE_STEPS = Array.from({ length: 13 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();
const BUCKET_STEPS = [1, 2, 3, 4, 6, 7, 12, 14, 24, 30, 60, 120, 240, 480, 1440, 2880];

/** A canvas cannot read custom properties, so an element resolves them. */
function colourOf(host: HTMLElement, token: string): string {
  host.style.outlineColor = `var(--${token})`;
  const colour = getComputedStyle(host).outlineColor;
  host.style.outlineColor = "";
  return colour;
}

const faded = (rgb: string, alpha: number) => rgb.replace("rgb(", "rgba(").replace(")", `, ${alpha})`);

/** A value between two gaps has no line, so it needs a point. */
const alone = (values: Series["values"]) =>
  values.flatMap((value, at) => (value !== null && values[at - 1] == null && values[at + 1] == null ? [at] : []));

function lines(data: ChartData, colour: (token: string) => string): [uPlot.Series, Series["values"]][] {
  const filled = data.series.filter((series) => !series.titles).length === 1;
  const last = data.unfinished;
  return data.series.flatMap((series): [uPlot.Series, Series["values"]][] => {
    const full = colour(series.colour);
    const stroke = series.titles ? faded(full, 0.35) : full;
    const points = { show: false, size: 5, fill: stroke, filter: () => alone(series.values) };
    if (series.titles) return [[{ stroke, width: 1.5, points }, series.values]];
    const line = { stroke, width: 2, points, fill: filled ? faded(full, 0.09) : undefined };
    if (!last) return [[line, series.values]];
    const dash = [4 * devicePixelRatio, 4 * devicePixelRatio];
    return [
      [line, series.values.map((value, at) => (at < last ? value : null))],
      [{ ...line, dash }, series.values.map((value, at) => (at >= last - 1 ? value : null))],
    ];
  });
}

function drawGuides(plot: uPlot, data: ChartData, colour: (token: string) => string): void {
  const { ctx, bbox } = plot;
  const px = devicePixelRatio;
  const rule = (stroke: string, x1: number, y1: number, x2: number, y2: number) => {
    ctx.strokeStyle = faded(stroke, 0.55);
    ctx.fillStyle = stroke;
    ctx.stroke(new Path2D(`M${x1} ${y1}L${x2} ${y2}`));
  };
  ctx.save();
  ctx.lineWidth = px;
  ctx.setLineDash([3 * px, 3 * px]);
  for (const { value, label, colour: token } of data.thresholds) {
    const y = plot.valToPos(value, "y", true);
    if (y < bbox.top) continue;
    rule(colour(token), bbox.left, y, bbox.left + bbox.width, y);
    ctx.textAlign = "left";
    ctx.fillText(label, bbox.left + 4 * px, y - 8 * px);
  }
  for (const { bucket, kind } of data.markers) {
    const x = plot.valToPos(bucket, "x", true);
    rule(colour(kind === "note" ? "series-3" : "series-6"), x, bbox.top, x, bbox.top + bbox.height);
    ctx.beginPath();
    ctx.roundRect(x - 3.5 * px, bbox.top - 7 * px, 7 * px, 7 * px, kind === "note" ? 4 * px : px);
    ctx.fill();
  }
  ctx.restore();
}

export function createPlot(host: HTMLElement, data: ChartData, hooks: uPlot.Hooks.Arrays): uPlot {
  const colour = (token: string) => colourOf(host, token);
  const drawn = lines(data, colour);
  const axis = { stroke: colour("muted"), font: `12px ${getComputedStyle(host).fontFamily}`, ticks: { show: false } };
  const count = data.ticks.length;
  const options: uPlot.Options = {
    width: host.clientWidth,
    height: host.clientHeight,
    padding: [12, 20, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { size: 7 }, drag: { x: true, y: false, setScale: false, dist: 6 } },
    scales: {
      x: { time: false, range: count > 1 ? [0, count - 1] : [-1, 1] },
      y: { range: (_, low, high) => [Math.min(0, low), high > 0 ? high * 1.08 : 1] },
    },
    axes: [
      {
        ...axis,
        size: 28,
        space: 72,
        incrs: BUCKET_STEPS,
        grid: { show: false },
        values: (_, at) => at.map((i) => data.ticks[i] ?? ""),
      },
      {
        ...axis,
        size: 54,
        space: 40,
        ...(data.unit === "count" && { incrs: WHOLE_STEPS }),
        grid: { stroke: colour("line"), width: 1 },
        values: (_, values) => values.map((value) => axisLabel(value, data.unit)),
      },
    ],
    series: [{}, ...drawn.map(([series]) => series)],
    hooks: { ...hooks, draw: [(plot) => drawGuides(plot, data, colour)] },
  };
  return new uPlot(options, [data.ticks.map((_, at) => at), ...drawn.map(([, values]) => values)], host);
}
