import { resolve } from "node:path";
import { exitCodeOf } from "../../run/report";
import { runRules } from "../../run/run";
import { Sources } from "../../catalog/sources";
import { cached } from "../../base/text/groups";
import type { DataDate } from "../../base/time/dates";
import type { ExtraReport, ReportFormat } from "../arguments";
import { openPaths, shownPath } from "../open";
import { writeOutput } from "../output";
import { Progress } from "../progress";
import { writtenReport } from "../reports";
import { scoredDatasets } from "../reports/findings";
import { ResultPrinter, textSummary, type TextStyle } from "../reports/text";
import { coloursFor, interruption } from "../terminal";

interface Options {
  readonly rule?: string[];
  readonly library?: string[];
  readonly date?: DataDate[];
  readonly now?: number;
  readonly env?: string;
  readonly rows?: number;
  readonly failOn?: ("warn" | "no_data")[];
  readonly jobs?: number;
  readonly record: boolean;
  readonly history?: string;
  readonly format: ReportFormat;
  readonly also?: readonly ExtraReport[];
  readonly output?: string;
}

const ROWS_ON_A_TERMINAL = 5;

export async function main(given: readonly string[], options: Options): Promise<number> {
  const { root, project, paths } = openPaths(given, options.env);
  const isLive = options.format === "text" && options.output === undefined;
  const isTerminal = isLive && process.stdout.isTTY === true;
  const shownPaths = new Map<string, string>();
  const style: TextStyle = {
    colours: coloursFor(isTerminal),
    width: (isTerminal && process.stdout.columns) || 160,
    pathOf: (file) => cached(shownPaths, file, () => shownPath(root, file)),
    showsDates: (options.date?.length ?? 0) > 1,
    scored: scoredDatasets(project),
  };
  const printer = new ResultPrinter(style);
  const progress = new Progress();
  const sources = new Sources({ root, jobs: options.jobs });
  try {
    const report = await runRules(project, sources, {
      selection: { paths, rules: options.rule, libraries: options.library },
      dates: options.date,
      nowMs: options.now,
      sampleRows: options.rows ?? (isTerminal ? ROWS_ON_A_TERMINAL : 0),
      failOn: options.failOn,
      record: options.record,
      historyFolder: options.history && resolve(options.history),
      signal: interruption(),
      onProgress: (state) => progress.update(state),
      onResult(result) {
        const text = isLive ? printer.print(result) : "";
        if (text === "") return;
        progress.clear();
        process.stdout.write(text);
      },
    });
    progress.stop();
    const run = { report, project, root, style, nowMs: options.now ?? Date.now(), historyFolder: options.history };
    const text = isLive ? textSummary(report, performance.now(), style) : await writtenReport(options.format, run);
    await writeOutput(text, options.output);
    for (const { format, file } of options.also ?? []) await writeOutput(await writtenReport(format, run), file);
    return exitCodeOf(report);
  } finally {
    progress.stop();
    await sources.close();
  }
}
