import { resultSettings } from "../dialects/settings";
import { historyFolder } from "./folder";
import { digest, type Entry, type Filing, measurementOf, type SeriesId } from "./format";
import type { FileFault } from "./shelf";
import { type Found, HistoryStore } from "./store";
import { isDenoised } from "../judge/denoise";
import { sampleValue } from "../judge/judge";
import type { Sample } from "../judge/types";
import type { Window } from "../judge/windows";
import { LIMITS } from "../base/limits";
import type { Dataset, Probe, Project, Rule } from "../language/model/types";
import { cached } from "../base/text/groups";
import { UserError } from "../base/text/location";
import { addDays, type DataDate } from "../base/time/dates";
import { connectionSpec } from "../catalog/specs";
import { dependsOnDate, isPartitioned, isPerPeriod } from "../measures/timing";
import { scopeIdentity, seriesIdentity, sessionIdentity, usualSchemaOf } from "./identity";
import { Lineage } from "./lineage";
import { Nameless } from "./nameless";

const DATES_TO_FIND_A_SCHEMA = 31;

export interface Series extends Filing {
  readonly dependsOnDate: boolean;
  readonly isPerPeriod: boolean;
  /** Whether an earlier date can be measured now, and would give what it gave then. */
  readonly canBackfill: boolean;
}

/** What history holds in one window of a rule. Each list has the newest date first. */
export interface LookBack {
  readonly samples: Sample[];
  /** Dates that were taken as earlier runs recorded them. */
  readonly recorded: DataDate[];
  /** Dates that would be in the window, had they a sample that can be trusted. */
  readonly gaps: DataDate[];
  readonly leftOut: DataDate[];
  readonly faults: FileFault[];
}

/** A project's rules, joined to their series in the store. It lasts for one run or one look at history. */
export class ProjectHistory {
  readonly store: HistoryStore;
  private readonly scopes = new Map<Dataset, string>();
  private readonly schemas = new Map<Dataset, string>();
  private readonly series = new Map<Rule | Probe, Series>();
  private readonly lineages = new Map<Rule | Probe, Lineage | undefined>();
  private readonly lineagesById = new Map<string, Lineage>();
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

  /** Files a dataset's samples under the schema in which its table was found. It comes before any `seriesOf`. */
  recordSchema(dataset: Dataset, found: string | undefined, date: DataDate): void {
    const usual = usualSchemaOf(dataset);
    if (usual === undefined || found === undefined) return;
    const schema = found.toLowerCase() === usual.toLowerCase() ? "" : found;
    // Kept in history too, for the commands that read it with no connection.
    this.store.add(this.schemaNoteOf(dataset), date, { schema });
    this.schemas.set(dataset, schema);
  }

  seriesOf(subject: Rule | Probe): Series {
    return cached(this.series, subject, () => {
      const { project, root } = this;
      const { dataset } = subject;
      const rule = "measure" in subject ? subject : undefined;
      const isDated = dependsOnDate(subject, project);
      // An age at the end of a day is not the age that a run in the morning saw.
      const isRepeatable = rule !== undefined && rule.measure?.kind !== "age" && rule.measure?.kind !== "python";
      const plain = digest(JSON.stringify(seriesIdentity(subject, project, root)));
      const schema = this.schemaOf(dataset);
      const settings = resultSettings((rule ?? dataset).settings, dataset.dialect);
      const isApart = schema !== "" || settings.length > 0;
      const scope = this.scopeOf(dataset);
      return {
        scope,
        series: isApart ? digest(JSON.stringify([plain, schema, settings])) : plain,
        inherited: isApart ? { scope, series: plain } : undefined,
        dependsOnDate: isDated,
        isPerPeriod: rule !== undefined && isPerPeriod(rule, project),
        canBackfill: isDated && isRepeatable && isPartitioned(dataset),
      };
    });
  }

  /** Where the same measure was filed while a dataset, a probe or an alias in it had another name. */
  formerSeriesOf(subject: Rule | Probe): Filing[] {
    return this.lineageOf(subject)?.besides(this.seriesOf(subject)) ?? [];
  }

  /** The dates on which anything beside the subject's samples was recorded, newest first. */
  dates(subject: Rule | Probe): Iterable<DataDate> {
    const own = this.seriesOf(subject);
    const elsewhere = this.formerSeriesOf(subject).filter(({ scope }) => scope !== own.scope);
    if (elsewhere.length === 0) return this.store.dates(own);
    return [...new Set([own, ...elsewhere].flatMap((series) => [...this.store.dates(series)]))].sort().reverse();
  }

  read(subject: Rule | Probe, date: DataDate): Found {
    const own = this.seriesOf(subject);
    const lineage = this.lineageOf(subject);
    for (const filing of [own, ...this.formerSeriesOf(subject)]) {
      const found = this.readFiled(filing, date);
      const { entry, fault, isNew } = found;
      if (fault) return found;
      // What this run adds under another spelling is another rule's.
      if (!entry || (isNew && filing !== own)) continue;
      if (lineage ? lineage.owns(entry, filing) : entry.inputs === undefined) return found;
    }
    return {};
  }

  add(subject: Rule | Probe, date: DataDate, entry: Entry): void {
    const series = this.seriesOf(subject);
    const lineage = this.lineageOf(subject);
    lineage?.note(series, date);
    this.store.add(series, date, { ...entry, schema: this.schemaOf(subject.dataset), inputs: lineage?.inputs });
  }

  /** `isEmpty` tells of days that history lacks, and that the table is known to have no rows for. */
  lookBack(rule: Rule, window: Window, date: DataDate, isEmpty?: (date: DataDate) => boolean): LookBack {
    const { near, far, latest, standInStep } = window;
    const { canBackfill } = this.seriesOf(rule);
    const before = cached(this.datesBefore, date, () => []);
    const found: LookBack = { samples: [], recorded: [], gaps: [], leftOut: [], faults: [] };
    // A day stands in only when all between it and the window's own day had nothing to measure, or cannot be measured now.
    let mayStandIn = true;
    const last = standInStep ? LIMITS.baselineDays : far;
    for (let days = near; days <= last && found.samples.length < latest; days += standInStep ?? 1) {
      const earlier = (before[days] ??= addDays(date, -days));
      if (isDenoised(this.project.denoise, "baseline", rule.id, rule, earlier)) {
        if (days <= far) found.leftOut.push(earlier);
        if (standInStep && days === near) break;
        continue;
      }
      const { entry, isNew, fault } = this.read(rule, earlier);
      if (fault) found.faults.push(fault);
      if (!entry || (canBackfill && !isNew && entry.empty)) {
        found.gaps.push(earlier);
        if (canBackfill && standInStep && !(isEmpty ? isEmpty(earlier) : entry?.empty)) mayStandIn = false;
        continue;
      }
      if (!mayStandIn) break;
      if (!isNew) found.recorded.push(earlier);
      const value = entry.empty || (standInStep && entry.rows === 0) ? null : sampleValue(measurementOf(entry));
      if (value === null) continue;
      const standsFor = days > far ? before[near] : undefined;
      const wasMissed = !canBackfill && standsFor !== undefined && found.gaps[0] === standsFor;
      found.samples.push({ date: earlier, value, standsFor, ...(wasMissed && { wasMissed }) });
    }
    return found;
  }

  private readFiled(series: Filing, date: DataDate): Found {
    const own = this.store.read(series, date);
    if (own.entry || own.fault || !series.inherited) return own;
    const shared = this.store.read(series.inherited, date);
    return shared.entry?.schema === undefined ? shared : own;
  }

  /** Undefined for a measure that no rename can change. */
  private lineageOf(subject: Rule | Probe): Lineage | undefined {
    if (!this.lineages.has(subject)) this.lineages.set(subject, this.findLineage(subject));
    return this.lineages.get(subject);
  }

  private findLineage(subject: Rule | Probe): Lineage | undefined {
    const { project, root } = this;
    const { dataset } = subject;
    const nameless = new Nameless(project, root);
    const scope = digest(JSON.stringify(scopeIdentity(dataset, root, nameless)));
    const measure = digest(JSON.stringify(seriesIdentity(subject, project, root, nameless)));
    const own = this.seriesOf(subject);
    if (scope === own.scope && measure === (own.inherited ?? own).series) return undefined;
    const settings = resultSettings(("measure" in subject ? subject : dataset).settings, dataset.dialect);
    const series = digest(JSON.stringify({ lineage: [scope, measure, this.schemaOf(dataset), settings] }));
    const inputs = nameless.inputs.size > 0 ? digest([...nameless.inputs.values()].join()) : undefined;
    return cached(this.lineagesById, series, () => new Lineage(this.store, { scope, series }, inputs));
  }

  private scopeOf(dataset: Dataset): string {
    return cached(this.scopes, dataset, () => digest(JSON.stringify(scopeIdentity(dataset, this.root))));
  }

  private schemaNoteOf(dataset: Dataset): SeriesId {
    return { scope: this.scopeOf(dataset), series: digest(JSON.stringify(sessionIdentity(dataset))) };
  }

  /** As this run found it, or else as the last run of this user did. */
  private schemaOf(dataset: Dataset): string {
    return cached(this.schemas, dataset, () => {
      if (usualSchemaOf(dataset) === undefined) return "";
      const note = this.schemaNoteOf(dataset);
      let datesLeft = DATES_TO_FIND_A_SCHEMA;
      for (const date of this.store.dates(note)) {
        const schema = this.store.read(note, date).entry?.schema;
        if (schema !== undefined || --datesLeft === 0) return schema ?? "";
      }
      return "";
    });
  }
}
