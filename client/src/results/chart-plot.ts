// Runs inside the chart's page.
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import type { Chart, ChartPoint } from "../../../server/src/protocol/chart";
import { drawDenoisedDays, drawLimits, drawOutcomes, themeColour } from "./chart-marks";

const DAY_SECONDS = 86_400;
const DAYS_BETWEEN_TICKS = [1, 2, 7, 14, 28, 56, 112, 364];
const HEIGHT = 280;

/** Values over days. A day with no sample is a gap in the line. */
export function plot(holder: HTMLElement, chart: Chart, onPoint: (point: ChartPoint) => void): uPlot {
  const byDay = new Map(chart.points.map((point) => [secondsOf(point), point]));
  const first = secondsOf(chart.points[0]!);
  const last = secondsOf(chart.points.at(-1)!);
  const days = Array.from({ length: (last - first) / DAY_SECONDS + 1 }, (_, index) => first + index * DAY_SECONDS);
  const points = days.map((day) => byDay.get(day));
  const axis: uPlot.Axis = {
    stroke: themeColour("descriptionForeground"),
    font: `12px ${getComputedStyle(holder).fontFamily}`,
    grid: { stroke: themeColour("descriptionForeground", 15), width: 1 },
    ticks: { show: false },
  };
  const options: uPlot.Options = {
    width: holder.clientWidth,
    height: HEIGHT,
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
    scales: {
      x: { time: false, range: [first - DAY_SECONDS / 2, last + DAY_SECONDS / 2] },
      y: { range: rangeOf(chart.points) },
    },
    axes: [
      {
        ...axis,
        size: 28,
        space: 64,
        grid: { show: false },
        incrs: DAYS_BETWEEN_TICKS.map((count) => count * DAY_SECONDS),
        values: (_, ticks) => ticks.map(dayLabel),
      },
      { ...axis, size: 60, values: (_, ticks) => ticks.map((tick) => tickLabel(tick, chart.unit)) },
    ],
    series: [
      {},
      { stroke: themeColour("descriptionForeground"), dash: [5, 4], points: { show: false } },
      { stroke: themeColour("charts-blue"), width: 2, points: { show: false } },
    ],
    hooks: {
      drawAxes: [(self) => drawLimits(self, points), (self) => drawDenoisedDays(self, points)],
      draw: [(self) => drawOutcomes(self, points)],
      setCursor: [({ cursor }) => points[cursor.idx ?? -1] && onPoint(points[cursor.idx!]!)],
    },
  };
  const values = points.map((point) => (point?.value ? Number(point.value) : null));
  return new uPlot(options, [days, points.map((point) => point?.baseline ?? null), values], holder);
}

function secondsOf({ date }: ChartPoint): number {
  return Date.parse(date) / 1000;
}

/** Takes in the limits that are near the values. A far one would flatten the line. */
function rangeOf(points: readonly ChartPoint[]): uPlot.Range.MinMax {
  const measured = points.flatMap(({ value, baseline }) => [value === null ? NaN : Number(value), baseline ?? NaN]);
  const values = measured.filter(Number.isFinite);
  if (values.length === 0) return [0, 1];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const reach = 2 * Math.max(high - low, Math.abs(high) / 2, Math.abs(low) / 2) || Infinity;
  const floor = low < 0 ? low - reach : Math.max(0, low - reach);
  const limits = points.flatMap(({ warn, fail }) => [warn?.low, warn?.high, fail?.low, fail?.high]);
  const near = limits.flatMap((limit) => (limit !== undefined && floor <= limit && limit <= high + reach ? limit : []));
  const [bottom, top] = [Math.min(low, ...near), Math.max(high, ...near)];
  const margin = (top - bottom || Math.abs(top) || 10) / 12;
  return [bottom - margin, top + margin];
}

function dayLabel(seconds: number): string {
  return new Date(seconds * 1000).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
}

function tickLabel(tick: number, unit: Chart["unit"]): string {
  if (unit !== "number" && (tick < 0 || !Number.isInteger(tick))) return "";
  if (unit === "seconds") return `${(tick / 3600).toLocaleString("en", { maximumSignificantDigits: 3 })} h`;
  const notation = Math.abs(tick) >= 1e6 ? "compact" : "standard";
  return tick.toLocaleString("en", { notation, maximumSignificantDigits: 6 });
}
