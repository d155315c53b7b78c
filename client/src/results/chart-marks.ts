// Runs inside the chart's page: what is drawn around the line. `points` has an entry for each day on the x axis.
import type uPlot from "uplot";
import type { ChartPoint, Limits } from "../../../server/src/protocol/chart";
import type { Outcome } from "../../../server/src/protocol/runs";

type Days = readonly (ChartPoint | undefined)[];

/** Each outcome has a shape as well as a colour. */
export const MARKS: Readonly<Record<Outcome, { readonly sign: string; readonly colour: string }>> = {
  pass: { sign: "●", colour: "charts-blue" },
  warn: { sign: "▲", colour: "editorWarning-foreground" },
  fail: { sign: "◆", colour: "editorError-foreground" },
  error: { sign: "✕", colour: "editorError-foreground" },
  no_data: { sign: "○", colour: "descriptionForeground" },
  skipped: { sign: "–", colour: "descriptionForeground" },
};

/** A canvas cannot read CSS variables. */
export function themeColour(name: string, percent = 100): string {
  const colour = getComputedStyle(document.body).getPropertyValue(`--vscode-${name}`);
  return `color-mix(in srgb, ${colour} ${percent}%, transparent)`;
}

/** Tints the values that would raise `warn` and `fail`, day by day, with a line at each limit. */
export function drawLimits(plot: uPlot, points: Days): void {
  const { ctx, bbox } = plot;
  const y = (value: number): number =>
    Math.round(Math.max(bbox.top, Math.min(bbox.top + bbox.height, plot.valToPos(value, "y", true))));
  const { min = 0, max = 0 } = plot.scales.y!;
  for (const level of ["warn", "fail"] as const) {
    const [tint, line] = [themeColour(MARKS[level].colour, 12), themeColour(MARKS[level].colour, 70)];
    for (const [index, point] of points.entries()) {
      const limits = point?.[level];
      if (!limits) continue;
      const [left, width] = columnAt(plot, index);
      ctx.fillStyle = tint;
      // The two tints would mix into a third colour, so the warning's ends where the failure's begins.
      const ends = level === "warn" && !point.fail?.inside ? point.fail : undefined;
      for (const [from, to] of zonesOf(limits, ends?.low ?? min, ends?.high ?? max)) {
        if (from < to) ctx.fillRect(left, y(to), width, y(from) - y(to));
      }
      ctx.fillStyle = line;
      for (const limit of [limits.low, limits.high]) {
        if (limit !== undefined && min < limit && limit < max) ctx.fillRect(left, y(limit), width, devicePixelRatio);
      }
    }
  }
}

function zonesOf({ low, high, inside }: Limits, bottom: number, top: number): [from: number, to: number][] {
  if (inside) return [[low ?? bottom, high ?? top]];
  return [
    [bottom, low ?? bottom],
    [high ?? top, top],
  ];
}

export function drawDenoisedDays(plot: uPlot, points: Days): void {
  plot.ctx.fillStyle = themeColour("foreground", 22);
  for (const [index, point] of points.entries()) {
    const [left, width] = columnAt(plot, index);
    if (point?.denoised || point?.leftOut) plot.ctx.fillRect(left, plot.bbox.top, width, plot.bbox.height);
  }
}

export function drawOutcomes(plot: uPlot, points: Days): void {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.textAlign = "center";
  ctx.textBaseline = "middle";
  for (const [index, point] of points.entries()) {
    if (!point) continue;
    const { sign, colour } = MARKS[point.outcome];
    const [left, width] = columnAt(plot, index);
    const y = point.value === null ? bbox.top + bbox.height : plot.valToPos(Number(point.value), "y", true);
    ctx.font = `${(point.outcome === "pass" ? 8 : 14) * devicePixelRatio}px sans-serif`;
    ctx.fillStyle = themeColour(colour);
    ctx.fillText(sign, left + width / 2, y);
  }
  ctx.restore();
}

function columnAt({ bbox, data }: uPlot, index: number): [left: number, width: number] {
  const edge = (at: number): number => Math.round(bbox.left + (bbox.width * at) / data[0].length);
  return [edge(index), edge(index + 1) - edge(index)];
}
