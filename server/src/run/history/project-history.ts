import { historyFolder } from "../../history/folder";
import { digest, measurementOf } from "../../history/format";
import type { FileFault } from "../../history/shelf";
import { HistoryStore, type SeriesId } from "../../history/store";
import { isDenoised } from "../../judge/denoise";
import { sampleValue } from "../../judge/judge";
import type { Sample } from "../../judge/types";
import type { Window } from "../../judge/windows";
import type { Dataset, Probe, Project, Rule } from "../../model/types";
import { cached } from "../../text/groups";
import { UserError } from "../../text/location";
import { addDays, type DataDate } from "../../time/dates";
import { connectionSpec } from "../specs";
import { dependsOnDate, isPartitioned } from "./dated";
import { scopeIdentity, seriesIdentity } from "./identity";

export interface Series extends SeriesId {
  readonly dependsOnDate: boolean;
  /** Whether an earlier date can be measured now, and would give what it gave then. */
  readonly canBackfill: boolean;
}

/** What history holds in one window of a rule. Each list has the newest date first. */
export interface LookBack {
  readonly samples: readonly Sample[];
  /** Dates that would be in the window, had they a sample that can be trusted. */
  readonly gaps: readonly DataDate[];
  readonly leftOut: readonly DataDate[];
  readonly faults: readonly FileFault[];
}

/** A project's rules, joined to their series in the store. It lasts for one run or one look at history. */
export class ProjectHistory {
  readonly store: HistoryStore;
  private readonly scopes = new Map<Dataset, string>();
  private readonly series = new Map<Rule | Probe, Series>();
  private readonly datesBefore = new Map<DataDate, DataDate[]>();

  constructor(
    readonly project: Project,
    readonly root: string,
    folder?: string,
  ) {
    this.store = new HistoryStore(historyFolder(root, folder));
  }

  /** The files met so far that could not be read, each in a sentence. */
  get problems(): string[] {
    return [...this.store.faults.values()].map(({ message }) => message);
  }

  /** Throws when it cannot be told which series is a rule's, which would otherwise look like no history. */
  checkKnown(rule: Rule): void {
    const [problem] = this.project.problemsOf(rule);
    if (problem) throw new UserError(problem.message, problem.location);
    const { source } = rule.dataset;
    if (source?.kind === "table" && !source.connection.url && !source.connection.path)
      connectionSpec(source.connection, this.root);
  }

  seriesOf(subject: Rule | Probe): Series {
    return cached(this.series, subject, () => {
      const { project, root } = this;
      const { dataset } = subject;
      const isDated = dependsOnDate(subject, project);
      // An age at the end of a day is not the age that a run in the morning saw.
      const isRepeatable =
        "measure" in subject && subject.measure?.kind !== "age" && subject.measure?.kind !== "python";
      return {
        scope: cached(this.scopes, dataset, () => digest(JSON.stringify(scopeIdentity(dataset, root)))),
        series: digest(JSON.stringify(seriesIdentity(subject, project, root))),
        dependsOnDate: isDated,
        canBackfill: isDated && isRepeatable && isPartitioned(dataset),
      };
    });
  }

  lookBack(rule: Rule, { near, far, latest }: Window, date: DataDate): LookBack {
    const series = this.seriesOf(rule);
    const before = cached(this.datesBefore, date, () => []);
    const found = {
      samples: [] as Sample[],
      gaps: [] as DataDate[],
      leftOut: [] as DataDate[],
      faults: [] as FileFault[],
    };
    for (let days = near; days <= far && found.samples.length < latest; days++) {
      const earlier = (before[days] ??= addDays(date, -days));
      if (isDenoised(this.project.denoise, "baseline", rule.id, rule, earlier)) {
        found.leftOut.push(earlier);
        continue;
      }
      const { entry, isNew, fault } = this.store.read(series, earlier);
      if (fault) found.faults.push(fault);
      if (!entry || (series.canBackfill && !isNew && (entry.partial || entry.empty))) found.gaps.push(earlier);
      else {
        const value = entry.empty ? null : sampleValue(measurementOf(entry));
        if (value !== null) found.samples.push({ date: earlier, value });
      }
    }
    return found;
  }
}
