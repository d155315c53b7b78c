import { EngineError } from "../engines/engine";
import type { Sample } from "../judge/types";
import { type Window, windowsOf } from "../judge/windows";
import { standsAlone, statementTokens } from "../model/sql";
import type { Rule } from "../model/types";
import { cached } from "../text/groups";
import { UserError } from "../text/location";
import { counted } from "../text/prose";
import type { DataDate } from "../time/dates";
import { faultOf } from "./faults";
import type { Recorder } from "./history/recorder";
import { isDated as hasDatedPath, relationOf } from "./specs";

/** Each time that the dates tried so far hold too few samples, this many times more are tried. */
const WIDENING = 6;

export interface Earlier {
  readonly samples: readonly Sample[];
  /** Clauses for the end of the rule's message. */
  readonly notes: readonly string[];
}

/** One dataset's earlier samples: from history, and where that has none to trust, from the table. */
export class Baselines {
  private readonly tried = new Map<Rule, Set<DataDate>>();

  constructor(readonly recorder: Recorder) {}

  /** Asks for the missing baselines of a run's dates at once, so that they share a grouped query. */
  prepare(rules: readonly Rule[], dates: readonly DataDate[]): void {
    for (const rule of rules) {
      for (const window of windowsOf(rule.judging.verify)) {
        // Later dates look back only as far as the first ones do, or to dates of this run.
        for (const date of dates.slice(0, window.near)) this.backfill(rule, window, date).catch(() => undefined);
      }
    }
  }

  async before(rule: Rule, date: DataDate): Promise<Earlier> {
    const { history } = this.recorder;
    const windows = windowsOf(rule.judging.verify);
    if (windows.length === 0) return { samples: [], notes: [] };
    await Promise.all(windows.map((window) => this.backfill(rule, window, date)));
    const found = windows.map((window) => history.lookBack(rule, window, date));
    const [fault] = found.flatMap(({ faults }) => faults);
    if (fault && !history.seriesOf(rule).canBackfill) {
      throw new UserError(`${fault.message} Restore it, or delete it to go on without its samples.`);
    }

    const leftOut = found.flatMap((one) => one.leftOut);
    const isShort = found.every(({ samples }, index) => samples.length < windows[index]!.least);
    const notes = [];
    if (isShort && leftOut.length > 0)
      notes.push(`denoise leaves out ${leftOut[1] ? counted(leftOut.length, "date") : leftOut[0]}`);
    if (!this.recorder.standsFor(rule, date))
      notes.push("not recorded, since the measure does not depend on the data date");
    return { samples: found.flatMap(({ samples }) => samples), notes };
  }

  private async backfill(rule: Rule, window: Window, date: DataDate): Promise<void> {
    const { recorder } = this;
    if (!recorder.history.seriesOf(rule).canBackfill) return;
    const tried = cached(this.tried, rule, () => new Set());
    for (let reach = window.latest; ; reach *= WIDENING) {
      const { gaps, samples, leftOut } = recorder.history.lookBack(rule, window, date);
      const dates = gaps.filter((gap) => !tried.has(gap)).slice(0, reach);
      if (dates.length === 0) return;
      const wanted = window.latest - samples.filter((sample) => sample.date > dates[0]!).length;
      // An aggregate rides along with the count of rows. Other SQL costs a query a date, so it skips the empty ones.
      if (sharesScan(rule))
        for (const near of dates.slice(0, wanted)) recorder.reader.measure(rule, near).catch(() => undefined);
      const emptiness = await Promise.all(dates.map((gap) => this.explained(gap, this.isEmpty(gap))));
      const filled = dates.filter((_, index) => !emptiness[index]).slice(0, wanted);
      // A chart should show the denoised dates among these too, but no outcome depends on them.
      const forChart = leftOut.filter((other) => filled.length > 1 && other > filled.at(-1)!);
      await Promise.all([
        ...filled.map((gap) => this.explained(gap, this.measure(rule, gap))),
        ...forChart.map((other) => this.measure(rule, other).catch(() => undefined)),
      ]);
      for (const gap of [...filled, ...dates.filter((_, index) => emptiness[index])]) tried.add(gap);
    }
  }

  /** Each date of dated files takes an engine of its own, which is not worth starting to learn that there is no file. */
  private async isEmpty(date: DataDate): Promise<boolean> {
    const { dataset, session } = this.recorder.reader;
    const [relation] = hasDatedPath(dataset) ? relationOf(dataset, date) : [];
    const listing = relation && (await import("../engines/files/locate")).locate(session.sources.root, relation);
    return listing?.files.length === 0 || this.recorder.isEmpty(date);
  }

  private async measure(rule: Rule, date: DataDate): Promise<void> {
    await this.recorder.record(rule, date, await this.recorder.reader.measure(rule, date), true);
  }

  private explained<Result>(date: DataDate, work: Promise<Result>): Promise<Result> {
    return work.catch((error: unknown) => {
      if (error instanceof EngineError && error.kind === "cancelled") throw error;
      const { message, cause } = faultOf(error, false);
      const advice = "To go on without that date, denoise it with as: baseline.";
      throw new UserError(
        `The baseline for ${date} could not be measured: ${message.replace(/\.?$/, ".")} ${advice}`,
        cause,
      );
    });
  }
}

function sharesScan({ measure, dataset }: Rule): boolean {
  if (hasDatedPath(dataset)) return false;
  if (measure?.kind !== "metric") return measure?.kind === "predicate";
  return !standsAlone(statementTokens(measure.metric.source.text, dataset.dialect));
}
