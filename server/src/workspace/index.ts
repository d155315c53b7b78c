import { UserError } from "../base/errors";
import { Period } from "../base/time/period";
import { Sources, type SourcesOptions } from "../catalog/sources";
import type { RowBatch } from "../engines/engine";
import type { Chart } from "../judge/chart-types";
import type { Dataset, Project, Rule } from "../language/model/types";
import type { BacktestOptions } from "../run/backtest";
import type { readBuiltInMetrics } from "../run/built-in-metrics";
import { Run } from "../run/context";
import { failedRowsIn } from "../run/failed-rows";
import type { JudgedAt, RunOptions } from "../run/options";
import type { DatasetPlan } from "../run/preview";
import { DatasetReader } from "../run/reader";
import type { Report } from "../run/report";
import { runRules } from "../run/run";
import { RecordedHistory } from "./history";

export interface WorkspaceOptions extends SourcesOptions {
  /** While it gives a reason, whatever would connect or run throws that. History can still be read. */
  readonly whyClosed?: () => string | undefined;
}

/**
 * All that the fronts can do with a project's sources and history. It keeps the engines between calls. Each call takes
 * the project, since an editor has a new one after every keystroke.
 */
export class Workspace {
  /** Absolute. */
  readonly root: string;
  readonly pool: Sources;

  constructor(private readonly options: WorkspaceOptions) {
    this.root = options.root;
    this.pool = new Sources(options);
  }

  /** Throws only when the selection holds no rule: any other fault is in the report. */
  async run(project: Project, options: RunOptions = {}): Promise<Report> {
    return runRules(project, this.sources, options);
  }

  /** What `run` would ask of the sources with these options, dataset by dataset. */
  async *plan(project: Project, options: RunOptions = {}): AsyncIterable<DatasetPlan> {
    yield* (await import("../run/preview")).previewRun(project, this.sources, options);
  }

  /** All of a result's failed rows, read no faster than they are asked for. There is always at least one batch. */
  async failedRows(
    project: Project,
    rule: Rule,
    { date, isDateGiven, nowMs }: JudgedAt,
    signal?: AbortSignal,
  ): Promise<{ date: string; batches: AsyncIterable<RowBatch> }> {
    const readerOn = (given: string | undefined): DatasetReader => {
      const dates = given === undefined ? undefined : [given];
      return new DatasetReader(new Run(project, this.sources, { dates, nowMs, signal }), rule.dataset, [rule]);
    };
    let reader = readerOn(isDateGiven ? date : undefined);
    const own = await reader.rounds.complete(reader.firstPeriod());
    const period = date === undefined ? own : Period.of(date);
    // Newer rows have moved `date: latest` on since the result was judged.
    if (period !== own) reader = readerOn(date);
    return { date: String(period), batches: failedRowsIn(reader, rule, period) };
  }

  /** One look at what runs have recorded. It sends no query. */
  history(project: Project, folder?: string): RecordedHistory {
    return new RecordedHistory(project, this.root, folder);
  }

  /** What a rule would have said on each of the last dates. Nothing is recorded. */
  async backtest(project: Project, rule: Rule, options: BacktestOptions = {}): Promise<Chart> {
    return (await import("../run/backtest")).backtest(project, this.sources, rule, options);
  }

  async builtInMetrics(
    project: Project,
    dataset: Dataset,
    names: readonly string[],
    options: Pick<RunOptions, "dates" | "signal">,
  ): ReturnType<typeof readBuiltInMetrics> {
    return (await import("../run/built-in-metrics")).readBuiltInMetrics(project, this.sources, dataset, names, options);
  }

  /** Ends every connection and process. */
  close(): Promise<void> {
    return this.pool.close();
  }

  /** Throws while nothing may connect or run. */
  checkOpen(): void {
    const reason = this.options.whyClosed?.();
    if (reason !== undefined) throw new UserError(reason);
  }

  get sources(): Sources {
    this.checkOpen();
    return this.pool;
  }
}
