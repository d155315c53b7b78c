import type uPlot from "uplot";
import type { ChartMode, ChartPoint, RuleChart } from "../../../server/src/protocol/chart";
import { messageOf } from "../shared/errors";
import { counted, OUTCOMES } from "../shared/outcomes";
import { connect, element } from "../shared/page";
import type { ChartApi } from "./chart-panel";
import { plot } from "./chart-plot";
import { daysTable, keyOf, outcomeLabel } from "./chart-text";
import "./chart.css";

// A backtest queries the source, so only recorded history follows the typing.
const api = connect<ChartApi>(() => mode === "recorded" && void load(mode));
let mode: ChartMode | undefined;
let chart: RuleChart | undefined;
let drawn: uPlot | undefined;
/** Counts requests, so that an answer which a later one has overtaken is dropped. */
let latest = 0;

const title = element("h1", { className: "grows" });
const modes: Record<ChartMode, HTMLButtonElement> = {
  recorded: element("button", { onclick: () => load("recorded") }, "Recorded"),
  backtest: element("button", { onclick: () => load("backtest") }, "Backtest 90 days"),
};
modes.backtest.title = "Judges the last 90 days by the rule as it is in the editor. It records nothing.";
const stop = element("button", { hidden: true, onclick: () => api.stop() }, "Stop");
const judging = element("div", { className: "quiet" });
const status = element("div", { role: "status" });
const problem = element("div", { className: "problem", role: "alert" });
const figure = element("div", { className: "plot", role: "img" });
const readout = element("div", { className: "readout" });
const details = element("div");

async function load(wanted: ChartMode): Promise<void> {
  const mine = ++latest;
  if (wanted !== mode || wanted === "backtest") show(undefined);
  mode = wanted;
  for (const [name, button] of Object.entries(modes)) {
    button.ariaPressed = String(name === wanted);
    button.classList.toggle("primary", name === wanted);
  }
  stop.hidden = wanted !== "backtest";
  if (wanted === "backtest") status.textContent = "Measuring the last 90 days…";
  const found = await api.chart(wanted).catch((error: unknown) => messageOf(error));
  if (mine !== latest) return;
  stop.hidden = true;
  // Drawing the same again would take the focus from someone in the table.
  if (typeof found !== "string" && JSON.stringify(found) !== JSON.stringify(chart)) show(found);
  if (!chart) status.textContent = "";
  problem.textContent = typeof found === "string" ? found : found.problems.join("\n");
}

function show(found: RuleChart | undefined): void {
  chart = found;
  judging.textContent = found?.judging ?? "";
  status.textContent = figure.ariaLabel = found ? summaryOf(found.points) : "";
  problem.textContent = "";
  readout.replaceChildren();
  details.replaceChildren(...(found?.points.length ? [keyOf(found), daysTable(found.points, api.denoise)] : []));
  draw();
}

function summaryOf(points: readonly ChartPoint[]): string {
  if (points.length === 0 && mode === "backtest") {
    return "This rule reads no partition, so the table holds no past for it. Each day that it runs adds a value to judge.";
  }
  if (points.length === 0) return "Nothing is recorded yet. Run the rule, or backtest it.";
  const counts = Object.entries(OUTCOMES).flatMap(([outcome, { word }]) => {
    const count = points.filter((point) => point.outcome === outcome).length;
    return count > 0 ? `${count} ${word}` : [];
  });
  const fired = points.filter(({ outcome }) => outcome === "warn" || outcome === "fail").length;
  const days = counted(points.length, "day");
  return `${mode === "backtest" ? `Would have fired on ${fired} of ${days}` : `${days} recorded`}: ${counts.join(", ")}`;
}

function draw(): void {
  drawn?.destroy();
  drawn = undefined;
  figure.hidden = readout.hidden = !chart?.points.length;
  if (!chart?.points.length) return;
  const describe = (point: ChartPoint): void =>
    readout.replaceChildren(`${point.date}  `, outcomeLabel(point), `  ${point.message}`);
  drawn = plot(figure, chart, describe);
  describe(chart.points.at(-1)!);
}

document.body.append(
  element("header", { className: "toolbar" }, title, stop, modes.recorded, modes.backtest),
  ...[judging, status, problem, figure, readout, details],
);
new ResizeObserver(() => drawn?.setSize({ width: figure.clientWidth, height: drawn.height })).observe(figure);
// VS Code writes the theme's colours into this attribute.
new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["style"] });
void api.about().then((about) => {
  title.textContent = about.id;
  return load(about.mode);
});
