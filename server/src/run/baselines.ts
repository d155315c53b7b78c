import { EngineError } from "../engines/engine";
import type { Sample } from "../judge/types";
import { type Window, windowsOf } from "../judge/windows";
import { standsAlone, statementTokens } from "../language/model/sql";
import type { Rule } from "../language/model/types";
import { cached } from "../base/text/groups";
import { UserError } from "../base/text/location";
import { counted } from "../base/text/prose";
import type { DataDate } from "../base/time/dates";
import { faultOf } from "./faults";
import { recordedRows } from "./period-states";
import type { LookBack } from "../history/project-history";
import type { Recorder } from "./recorder";
import { isDated as hasDatedPath } from "../catalog/specs";

/** Each time that the dates tried so far hold too few samples, this many times more are tried. */
const WIDENING = 6;

export interface Earlier {
  readonly samples: readonly Sample[];
  /** Clauses for the end of the rule's message. */
  readonly notes: readonly string[];
}

/** One dataset's earlier samples: from history, and where that has none to trust, from the table. */
export class Baselines {
  /** The dates that this run has held against the table. */
  private readonly known = new Map<Rule, Map<DataDate, "recorded" | "empty">>();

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
    const found = windows.map((window) => this.lookBack(rule, window, date));
    const [fault] = found.flatMap(({ faults }) => faults);
    const { canBackfill } = history.seriesOf(rule);
    if (fault && !canBackfill) {
      throw new UserError(`${fault.message} Restore it, or delete it to go on without its samples.`);
    }

    // With the empty days on record, a chart finds the same stand-in.
    for (const { gaps } of found.filter(({ samples }) => canBackfill && samples[0]?.standsFor)) {
      for (const gap of gaps) if (!history.read(rule, gap).entry) this.recorder.recordEmpty(rule, gap);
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

  /** Measures the days that history lacks, and those whose count of rows is not what it recorded. */
  private async backfill(rule: Rule, window: Window, date: DataDate): Promise<void> {
    const { history, reader } = this.recorder;
    if (!history.seriesOf(rule).canBackfill) return;
    const known = this.knownTo(rule);
    for (let reach = window.latest; ; reach *= WIDENING) {
      const { gaps, recorded, samples, leftOut } = this.lookBack(rule, window, date);
      const missing = gaps.filter((gap) => !known.has(gap)).slice(0, reach);
      const unconfirmed = recorded.filter((day) => !known.has(day));
      const [nearest] = missing;
      if (nearest === undefined && unconfirmed.length === 0) return;
      const wanted = window.latest - samples.filter((sample) => nearest && sample.date > nearest).length;
      // An aggregate rides along with the first count of rows. Other SQL costs a query a date, so it waits for the count.
      const unended = unconfirmed.filter((day) => history.read(rule, day).entry?.partial);
      const likely = reach === window.latest && sharesScan(rule) ? [...missing.slice(0, wanted), ...unended] : [];
      for (const near of likely) reader.measure(rule, near).catch(() => undefined);
      await Promise.all([this.fill(rule, missing, wanted, leftOut), this.confirm(rule, unconfirmed)]);
    }
  }

  /** Measures the first `wanted` of these dates that have rows. */
  private async fill(
    rule: Rule,
    dates: readonly DataDate[],
    wanted: number,
    leftOut: readonly DataDate[],
  ): Promise<void> {
    const periods = this.recorder.periodsOf(rule);
    const states = await Promise.all(dates.map((date) => this.explained(date, periods.earlierState(date))));
    const empty = dates.filter((_, index) => states[index]?.rows === 0);
    const filled = dates.filter((_, index) => states[index]?.rows !== 0).slice(0, wanted);
    const oldest = dates.at(-1);
    if (oldest && filled.length < wanted && empty.includes(oldest)) await periods.lookForStart(oldest);
    // A chart should show the denoised dates among these too, but no outcome depends on them.
    const forChart = leftOut.filter((other) => filled.length > 1 && other > filled.at(-1)!);
    await Promise.all([
      ...filled.map((date) => this.explained(date, this.measure(rule, date))),
      ...forChart.map((other) => this.measure(rule, other).catch(() => undefined)),
    ]);
    for (const date of filled) this.knownTo(rule).set(date, "recorded");
    for (const date of empty) this.knownTo(rule).set(date, "empty");
  }

  /** Measures again each recorded day that has changed in the table or had not ended, unless it has expired. */
  private async confirm(rule: Rule, dates: readonly DataDate[]): Promise<void> {
    const { history } = this.recorder;
    const periods = this.recorder.periodsOf(rule);
    const days = await Promise.all(
      dates.map(async (date) => {
        const { entry = {} } = history.read(rule, date);
        const { rows, files } = await this.explained(date, periods.earlierState(date, entry));
        const had = recordedRows(rule, entry);
        const hasChanged = entry.partial || rows !== had || (entry.files !== undefined && files !== entry.files);
        // With no count on record, a day that had ended may have lost rows since, and one that had not has gained them.
        return { date, rows, hasChanged, hasShrunk: rows < (had ?? (entry.partial ? 1 : Infinity)) };
      }),
    );
    // A day with rows shows, at no cost, that the days after it are not the table's oldest.
    const oldestWithRows = days.findLast(({ rows }) => rows > 0)?.date;
    const suspects = days.filter(({ date, hasShrunk }) => hasShrunk && date <= (oldestWithRows ?? date));
    const expired = await periods.expiredAmong(suspects.map(({ date }) => date));
    const outdated = days.filter(({ date, hasChanged }) => hasChanged && !expired.has(date));
    await Promise.all(
      outdated.map(async ({ date, rows }) =>
        rows === 0 ? this.recorder.recordEmpty(rule, date) : this.explained(date, this.measure(rule, date)),
      ),
    );
    for (const date of dates) this.knownTo(rule).set(date, "recorded");
  }

  private lookBack(rule: Rule, window: Window, date: DataDate): LookBack {
    const known = this.knownTo(rule);
    return this.recorder.history.lookBack(rule, window, date, (day) => known.get(day) === "empty");
  }

  private knownTo(rule: Rule): Map<DataDate, "recorded" | "empty"> {
    return cached(this.known, rule, () => new Map());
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
