import { resultSettings } from "../dialects/settings";
import { type Entry, entryOf } from "../history/format";
import type { Measurement } from "../judge/types";
import type { Dataset, Probe, Rule } from "../language/model/types";
import { cached } from "../base/text/groups";
import { addDays, type DataDate } from "../base/time/dates";
import { dateAt } from "../base/time/zones";
import { DatasetReader } from "./reader";
import { isPartitioned, matchedByDay } from "../measures/timing";
import { Periods, type PeriodState, recordedRows } from "./period-states";
import type { ProjectHistory } from "../history/project-history";

/** Adds what one dataset measures to the run's history, where later dates of the run find it at once. */
export class Recorder {
  private readonly periods = new Map<string, Periods>();
  private readonly matchedPeriods = new Map<Dataset, Periods>();
  private readonly today: DataDate;
  /** Of the dates that the run was given, the one that a look at the table as it is now can stand for. */
  private readonly presentDate: DataDate | undefined;

  constructor(
    readonly history: ProjectHistory,
    readonly reader: DatasetReader,
  ) {
    const { session, dataset, calendarDate } = reader;
    this.today = dateAt(session.nowMs, dataset.timezone);
    // Only one, or a range over both days would make today's value its own baseline.
    this.presentDate = [calendarDate, this.today, addDays(this.today, -1)].find((date) =>
      session.options.dates?.includes(date),
    );
  }

  /** What is measured now says nothing of an older date, unless the measure itself goes by the date. */
  standsFor(subject: Rule | Probe, date: DataDate): boolean {
    return (
      !this.reader.session.options.dates || date === this.presentDate || this.history.seriesOf(subject).dependsOnDate
    );
  }

  /** As `standsFor`, and a look at the table on a later day never replaces one that was taken on the date itself. */
  replaces(subject: Rule | Probe, date: DataDate): boolean {
    if (!this.standsFor(subject, date)) return false;
    if (date >= this.today || this.history.seriesOf(subject).dependsOnDate) return true;
    return !this.history.read(subject, date).entry?.partial;
  }

  /** The days as a rule or the dataset sees them. Those whose settings differ only in speed share their counts. */
  periodsOf({ settings }: Rule | Dataset): Periods {
    const { reader } = this;
    const keyOf = (some: Rule["settings"]): string => JSON.stringify(resultSettings(some, reader.dataset.dialect));
    const key = keyOf(settings);
    const own = reader.dataset.settings;
    return cached(this.periods, key, () => new Periods(reader, key === keyOf(own) ? own : settings));
  }

  /** The days of a `match` rule's other side, whose late rows change its outcome too. */
  matchedPeriodsOf(rule: Rule): Periods | undefined {
    const { session } = this.reader;
    const other = matchedByDay(rule, session.project);
    return (
      other && cached(this.matchedPeriods, other, () => new Periods(new DatasetReader(session, other), other.settings))
    );
  }

  /** Whether the dataset has no rows in scope. */
  async isEmpty(date: DataDate): Promise<boolean> {
    if (!isPartitioned(this.reader.dataset)) return this.reader.isEmpty(date);
    return (await this.periodsOf(this.reader.dataset).state(date)).rows === 0;
  }

  async record(rule: Rule, date: DataDate, measurement: Measurement, backfilled?: true): Promise<void> {
    const entry = { ...entryOf(measurement), backfilled };
    const { isPerPeriod, canBackfill } = this.history.seriesOf(rule);
    if (!isPerPeriod && !canBackfill) {
      // An error in the count is the dataset's own result.
      const isEmpty = !isPartitioned(rule.dataset) && (await this.isEmpty(date).catch(() => false));
      return this.add(rule, date, { ...entry, rows: isEmpty ? 0 : undefined });
    }
    // A day that could not be counted is marked as empty, so that it is measured again before it is trusted.
    const state = await this.periodsOf(rule)
      .state(date)
      .catch((): PeriodState => ({ rows: 0 }));
    if (!backfilled && (await this.hasExpired(rule, date, state))) return;
    const empty = (canBackfill && state.rows === 0) || undefined;
    this.add(rule, date, { ...entry, ...state, empty, ...this.earlierChecks(rule, date) });
  }

  /** For an earlier day that has no rows to measure. */
  recordEmpty(rule: Rule, date: DataDate): void {
    this.add(rule, date, { rows: 0, empty: true, backfilled: true, ...this.earlierChecks(rule, date) });
  }

  recordMetrics(probe: Probe, date: DataDate, metrics: readonly { name: string; value: string | null }[]): void {
    this.add(probe, date, { metrics: Object.fromEntries(metrics.map(({ name, value }) => [name, value])) });
  }

  /** The count of rows on which each rule of the series last judged a day. */
  checksOf(rule: Rule, date: DataDate): Entry["checked"] {
    const { entry } = this.history.read(rule, date);
    if (!entry || entry.checked || entry.backfilled || entry.schema !== undefined) return entry?.checked;
    const rows = recordedRows(rule, entry);
    return rows === undefined ? undefined : { [rule.id]: rows };
  }

  /** Notes that a rule has judged what this run recorded. An unsettled day is checked again, whatever its count. */
  async recordCheck(rule: Rule, date: DataDate, isSettled: boolean): Promise<void> {
    const matched = await this.matchedRows(rule, date);
    const { entry, isNew } = this.history.read(rule, date);
    if (!isNew || entry?.rows === undefined) return;
    const count = isSettled && matched !== null ? entry.rows + matched : null;
    const routine = this.reader.session.options.dates ? entry.routine : true;
    this.add(rule, date, { ...entry, routine, checked: { ...entry.checked, [rule.id]: count } });
  }

  /** What a new measurement of a day takes over from the one that it replaces. */
  private earlierChecks(rule: Rule, date: DataDate): Pick<Entry, "checked" | "routine"> {
    return { checked: this.checksOf(rule, date), routine: this.history.read(rule, date).entry?.routine };
  }

  /** How many rows the other side of a `match` has, and null if they cannot be counted. 0 for any other rule. */
  private async matchedRows(rule: Rule, date: DataDate): Promise<number | null> {
    const periods = this.matchedPeriodsOf(rule);
    if (!periods) return 0;
    return periods.state(date).then(
      ({ rows }) => rows,
      () => null,
    );
  }

  /** An old day that a retention policy has since cut keeps the sample from when it was whole. */
  private async hasExpired(rule: Rule, date: DataDate, { rows }: PeriodState): Promise<boolean> {
    if (!this.reader.session.options.dates || date >= addDays(this.today, -1)) return false;
    const { entry } = this.history.read(rule, date);
    if (!entry || rows >= (recordedRows(rule, entry) ?? Infinity)) return false;
    return (await this.periodsOf(rule).expiredAmong([date])).has(date);
  }

  private add(subject: Rule | Probe, date: DataDate, entry: Entry): void {
    if (!this.replaces(subject, date)) return;
    this.history.add(subject, date, { ...entry, partial: date >= this.today || undefined });
  }
}
