import { commands, ProgressLocation, type QuickPickItem, QuickPickItemKind, window } from "vscode";
import {
  BuiltInMetricsRequest,
  type DatasetEntry,
  DatasetsRequest,
  MeasureRequest,
  type ProbedMetric,
  ProbedMetricsRequest,
  type TypedMetric,
} from "../../../server/src/protocol/metrics";
import { OUTCOME_COLOURS } from "../rules/outcome";
import { grouped, shownCell } from "../shared/cells";
import { registerRowAction } from "../shared/commands";
import { OUTCOMES } from "../shared/outcomes";
import { rowsByProject } from "../shared/projects";
import { onRulesChanged } from "../shared/rules-changed";
import type { Sidebar } from "../shared/sidebar-context";
import { action, Row } from "../shared/rows";
import { RowTree } from "../shared/tree";
import type { DataDate } from "../testing/data-date";
import { MetricStore } from "./store";

const LONGEST_VALUE = 60;

/** The Metrics view. Looking at it sends no query: values come from history, or from the last time they were measured. */
export function registerMetrics({ context, client }: Sidebar, date: DataDate): void {
  const store = new MetricStore(context.workspaceState);
  const datasetRow = (subject: DatasetEntry): Row =>
    new Row(subject.dataset, { icon: "table", contextValue: "dataset", subject, children: () => metricRows(subject) });
  const tree = new RowTree("dqrule.metrics", () =>
    rowsByProject(client, async (root) => (await client.sendRequest(DatasetsRequest, { root })).map(datasetRow)),
  );

  async function metricRows(dataset: DatasetEntry): Promise<Row[]> {
    const { metrics, unrun, failed } = await client.sendRequest(ProbedMetricsRequest, dataset);
    const unmeasured = (name: string, icon: string): Row =>
      new Row(name, { icon, description: "click to measure", command: action("measureMetrics", { subject: dataset }) });
    const builtIn = store.builtIn(dataset).map((name) => {
      const found = store.valueOf(dataset, name);
      if (found?.problem) return failedRow(labelOf(name), found.problem);
      if (!found) return unmeasured(labelOf(name), "dashboard");
      return valueRow(labelOf(name), { ...found, hasRunSince: store.hasRunSince(dataset) }, "dashboard", name);
    });
    const probed = metrics.filter((metric) => store.shows(dataset, metric));
    return [
      ...builtIn,
      ...probed.map((metric) => valueRow(metric.name, metric, "beaker", `From the probe ${metric.probe}`)),
      ...failed.map(({ probe, message }) => failedRow(probe, message)),
      ...unrun.map((name) => unmeasured(name, "beaker")),
    ];
  }

  /** `ids` are the probes and rules to run as well. They run as tests, which records them. */
  async function measure(dataset: DatasetEntry, ids: readonly string[]): Promise<void> {
    const params = { ...dataset, names: store.builtIn(dataset), date: date.chosen };
    const progress = {
      location: ProgressLocation.Notification,
      title: `Measuring ${dataset.dataset}`,
      cancellable: true,
    };
    const builtIn = window.withProgress(progress, async (_, token) => {
      try {
        await store.record(dataset, await client.sendRequest(MeasureRequest, params, token));
      } catch (error) {
        if (!token.isCancellationRequested) throw error;
      }
      tree.refresh();
      return !token.isCancellationRequested;
    });
    const [isMeasured] = await Promise.all([
      builtIn,
      ids.length > 0 && commands.executeCommand("dqrule.runRules", { root: dataset.root, ids }),
    ]);
    // The run may have begun after a quick measure ended, and the two still belong together.
    if (isMeasured) await store.confirm(dataset);
    tree.refresh();
  }

  async function choose(dataset: DatasetEntry): Promise<void> {
    const [names, { metrics }] = await Promise.all([
      client.sendRequest(BuiltInMetricsRequest, dataset),
      client.sendRequest(ProbedMetricsRequest, dataset),
    ]);
    const heading = (label: string): QuickPickItem => ({ label, kind: QuickPickItemKind.Separator });
    const choices: (QuickPickItem & { name?: string; metric?: ProbedMetric })[] = [
      heading("Probed"),
      ...metrics.map((metric) => ({
        label: metric.name,
        description: metric.probe,
        picked: store.shows(dataset, metric),
        metric,
      })),
      heading("Built in"),
      ...names.map((name) => ({
        label: labelOf(name),
        description: name,
        picked: store.builtIn(dataset).includes(name),
        name,
      })),
    ];
    const chosen = await window.showQuickPick(choices, {
      title: `Metrics to show for ${dataset.dataset}`,
      canPickMany: true,
      matchOnDescription: true,
    });
    if (!chosen) return;
    const builtIn = names.filter((name) => chosen.some((choice) => choice.name === name));
    await store.choose(
      dataset,
      builtIn,
      metrics.filter((metric) => chosen.some((choice) => choice.metric === metric) !== metric.isShown),
    );
    tree.refresh();
    if (builtIn.some((name) => !store.valueOf(dataset, name))) await measure(dataset, []);
  }

  context.subscriptions.push(
    tree,
    onRulesChanged(client)(() => tree.refresh()),
    registerRowAction<DatasetEntry>("measureMetrics", (subject) => measure(subject, subject.probeIds)),
    registerRowAction<DatasetEntry>("runDataset", (subject) => measure(subject, [subject.dataset])),
    registerRowAction<DatasetEntry>("chooseMetrics", (subject) => choose(subject)),
  );
}

function valueRow(
  label: string,
  { value, date, isNumber, isStale, hasRunSince }: TypedMetric & { isStale?: boolean; hasRunSince?: boolean },
  icon: string,
  origin: string,
): Row {
  const shown = value === null ? "NULL" : shownCell(isNumber ? grouped(value) : value, LONGEST_VALUE);
  return new Row(`${label}: ${shown}`, {
    key: label,
    icon: isStale || hasRunSince ? "history" : icon,
    description: isStale ? `changed since ${date}` : `${hasRunSince ? "before the last run, " : ""}on ${date}`,
    tooltip: `${value ?? "NULL"}\n${origin}`,
  });
}

function failedRow(label: string, message: string): Row {
  const [description] = message.split("\n");
  return new Row(label, { icon: OUTCOMES.error.icon, colour: OUTCOME_COLOURS.error, description, tooltip: message });
}

/** `col_stats:COUNT_NULL:email` reads as "count null of email". The tooltip has the name that a script asks for. */
function labelOf(name: string): string {
  const [, statistic = name, column] = /^[^:]*:([^:]*)(?::(.*))?$/s.exec(name) ?? [];
  const words = statistic.toLowerCase().replaceAll("_", " ");
  return column === undefined ? words.replace("count ", "") : `${words} of ${column}`;
}
