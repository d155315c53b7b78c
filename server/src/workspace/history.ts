import { Period } from "../base/time/period";
import { openHistoryStore } from "../history/folder-store";
import { ProjectHistory } from "../history/project-history";
import { readSavedRows, savedPeriods, type SavedRows } from "../history/saved-rows";
import type { Chart } from "../judge/chart-types";
import type { Probe, Project, Rule } from "../language/model/types";
import { chartOf, type ChartRange, knownSeriesOf, recordedMetrics } from "../run/chart";
import type { MetricResult } from "../run/report";

/** What runs have recorded for a project. Each file is read once, so make a new one to see later runs. */
export class RecordedHistory {
  private readonly history: ProjectHistory;

  constructor(project: Project, root: string, folder?: string) {
    this.history = new ProjectHistory(project, root, openHistoryStore(root, folder));
  }

  /** The files met so far that could not be read, each in a sentence. */
  get problems(): string[] {
    return this.history.problems;
  }

  /** A rule's recorded values, judged by the rule as it is written now. */
  chart(rule: Rule, range?: ChartRange): Promise<Chart> {
    return chartOf(this.history, rule, range);
  }

  /** All that a probe has yielded, shown or not, oldest first. */
  metrics(probe: Probe, range?: ChartRange): Promise<MetricResult[]> {
    return recordedMetrics(this.history, probe, range);
  }

  /** The data dates for which a rule's failed rows are saved, newest first. */
  async savedDates(rule: Rule): Promise<string[]> {
    return (await savedPeriods(await this.history.seriesOf(rule))).map(String);
  }

  async savedRows(rule: Rule, date: string): Promise<SavedRows | undefined> {
    return readSavedRows(await this.history.seriesOf(rule), Period.of(date));
  }

  /** A rule's count of failed rows on a date, or with none on the newest date that its dataset has recorded. */
  async failedCount(rule: Rule, date?: string): Promise<{ date: string; failed: number | undefined } | undefined> {
    const series = await knownSeriesOf(this.history, rule);
    for await (const period of date === undefined ? series.newestFirst() : [Period.of(date)]) {
      await series.load([period]);
      return { date: String(period), failed: series.read(period).entry?.failed };
    }
    return undefined;
  }
}
