import { cached } from "../../base/text/groups";
import type { Day } from "../../base/time/dates";
import { exitCodeOf } from "../../run/report";
import { Workspace } from "../../workspace";
import type { ExtraReport, ReportFormat } from "../arguments";
import { openPaths, shownPath } from "../open";
import { writeOutput } from "../output";
import { Progress } from "../progress";
import { writtenReport } from "../reports";
import { scoredDatasets } from "../reports/findings";
import { ResultPrinter, type TextStyle, textSummary } from "../reports/text";
import { coloursFor, interruption } from "../terminal";

interface Options {
  readonly rule?: string[];
  readonly library?: string[];
  readonly date?: Day[];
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
  const workspace = new Workspace({ root, jobs: options.jobs });
  try {
    const report = await workspace.run(project, {
      selection: { paths, rules: options.rule, libraries: options.library },
      dates: options.date,
      nowMs: options.now,
      sampleRows: options.rows ?? (isTerminal ? ROWS_ON_A_TERMINAL : 0),
      failOn: options.failOn,
      record: options.record,
      historyFolder: options.history,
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
    const history = workspace.history(project, options.history);
    const run = { report, project, root, style, history, nowMs: options.now ?? Date.now() };
    const text = isLive ? textSummary(report, performance.now(), style) : await writtenReport(options.format, run);
    await writeOutput(text, options.output);
    for (const { format, file } of options.also ?? []) await writeOutput(await writtenReport(format, run), file);
    return exitCodeOf(report);
  } finally {
    progress.stop();
    await workspace.close();
  }
}
