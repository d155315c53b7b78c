import { type Entry, entryOf } from "../../history/format";
import type { Measurement } from "../../judge/types";
import type { Probe, Rule } from "../../model/types";
import { cached } from "../../text/groups";
import type { DataDate } from "../../time/dates";
import { dateAt } from "../../time/zones";
import type { DatasetReader } from "../reader";
import type { ProjectHistory } from "./project-history";

/** Adds what one dataset measures to the run's history, where later dates of the run find it at once. */
export class Recorder {
  private readonly emptiness = new Map<DataDate, Promise<boolean>>();
  private readonly today: DataDate;
  private readonly currentDate: DataDate;

  constructor(
    readonly history: ProjectHistory,
    readonly reader: DatasetReader,
  ) {
    this.today = dateAt(reader.session.nowMs, reader.dataset.timezone);
    this.currentDate = reader.calendarDate;
  }

  /** What is measured now says nothing of another date, unless the measure itself goes by the date. */
  standsFor(subject: Rule | Probe, date: DataDate): boolean {
    return (
      !this.reader.session.options.dates || date === this.currentDate || this.history.seriesOf(subject).dependsOnDate
    );
  }

  isEmpty(date: DataDate): Promise<boolean> {
    return cached(this.emptiness, date, () => this.reader.isEmpty(date));
  }

  async record(rule: Rule, date: DataDate, measurement: Measurement, backfilled?: true): Promise<void> {
    // A partition that could not be counted is marked too, so that it is measured again before it is trusted.
    const empty = this.history.seriesOf(rule).canBackfill && (await this.isEmpty(date).catch(() => true));
    this.add(rule, date, { ...entryOf(measurement), empty: empty || undefined, backfilled });
  }

  recordMetrics(probe: Probe, date: DataDate, metrics: readonly { name: string; value: string | null }[]): void {
    this.add(probe, date, { metrics: Object.fromEntries(metrics.map(({ name, value }) => [name, value])) });
  }

  private add(subject: Rule | Probe, date: DataDate, entry: Entry): void {
    if (!this.standsFor(subject, date)) return;
    this.history.store.add(this.history.seriesOf(subject), date, {
      ...entry,
      partial: date >= this.today || undefined,
    });
  }
}
