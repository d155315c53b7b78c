import { earlierFiles, looksBack } from "../compile/earlier";
import { tableArgumentsOf, tableNameOf } from "../compile/names";
import { type RowScope, RowsSql } from "../compile/rows-sql";
import { type Engine, EngineError } from "../engines/engine";
import type { Measurement } from "../judge/types";
import { kindOf } from "../measures";
import type { MeasureContext, Reading, Surroundings } from "../measures/kind";
import { type Newest, readNewest } from "../measures/newest";
import { checkListedColumns, listingTablesOf } from "../measures/outer-columns";
import { measureProbe, type ProbeRun } from "../measures/probe";
import { seeksOtherDays } from "../language/model/partition-rules";
import type { Dataset, Probe, Rule, TableName } from "../language/model/types";
import { Planner } from "../plan/planner";
import { Queries } from "../plan/queries";
import type { ScanRequest } from "../plan/scans";
import { cached } from "../base/text/groups";
import { UserError } from "../base/text/location";
import { mapped } from "../base/text/mapped";
import { addDays, type DataDate } from "../base/time/dates";
import { dateAt, endOfDay } from "../base/time/zones";
import type { RunCatalog } from "../catalog/source-catalog";
import { checkPartition } from "./partition";
import type { Session } from "./session";

interface Access extends Omit<Reading, "rows"> {
  readonly catalog: RunCatalog;
}

const NO_TYPES: Measurement = {
  ...{ value: null, unit: "number", failed: null, tested: 0, unknown: null },
  verdict: { outcome: "no_data", message: "no rows to test" },
};

class ByDate<Key, Value> {
  private readonly values = new Map<Key, Map<DataDate, Value>>();

  once(key: Key, date: DataDate, make: () => Value): Value {
    return cached(
      cached(this.values, key, () => new Map()),
      date,
      make,
    );
  }
}

/** Reads one dataset in one session. What is asked of it in the same turn of the event loop shares a scan. */
export class DatasetReader {
  private readonly ownTable: TableName[];
  private readonly sources = new Map<DataDate, ReturnType<Session["sourceOf"]>>();
  private readonly access = new Map<Engine, Promise<Access>>();
  private readonly measurements = new ByDate<Rule, Promise<Measurement>>();
  private readonly contexts = new ByDate<Rule, Promise<MeasureContext>>();
  private readonly probeRuns = new ByDate<Probe, Promise<ProbeRun>>();
  private ownDates: Promise<readonly DataDate[]> | undefined;
  private readonly partitionChecks = new Map<Queries, Promise<void>>();

  constructor(
    readonly session: Session,
    readonly dataset: Dataset,
    /** The rules that will be measured. Their tables are looked up at once, so that none misses the scan. */
    private readonly rules: readonly Rule[] = [],
  ) {
    this.ownTable = [tableNameOf(dataset) ?? []].flat();
  }

  /** The data date that needs no query. */
  get calendarDate(): DataDate {
    return calendarDateOf(this.dataset, this.session.nowMs);
  }

  /** The session's dates, or else the dataset's own one. */
  dates(): Promise<readonly DataDate[]> {
    const given = this.session.options.dates;
    return (this.ownDates ??= given ? Promise.resolve(given) : this.defaultDate().then((date) => [date]));
  }

  /** Throws the first fault that stops a rule, a probe or the dataset from running. */
  checkValid(subject: Dataset | Rule | Probe): void {
    const [problem] = this.session.project.problemsOf(subject);
    if (problem) throw new UserError(problem.message, problem.related?.[0]?.location ?? problem.location);
  }

  /** The rows of a rule, or with none the dataset's, which `settings` may then narrow. */
  async reading(date: DataDate, rule?: Rule, settings = this.dataset.settings): Promise<Reading> {
    const isOwnDate = !this.session.options.dates && (await this.dates())[0] === date;
    const { nowMs } = this.session;
    const isAboutNow = isOwnDate || (rule?.scope === "table" && seeksOtherDays(rule));
    const asOf = isAboutNow ? nowMs : Math.min(nowMs, endOfDay(date, this.dataset.timezone).epochMs);
    const reading = await this.open(rule ?? { dataset: this.dataset, settings }, date, asOf, rule);
    if (reading.rows.partitionColumn)
      await cached(this.partitionChecks, reading.queries, () => checkPartition(reading));
    return reading;
  }

  contextFor(rule: Rule, date: DataDate): Promise<MeasureContext> {
    return this.contexts.once(rule, date, async () => ({
      ...(await this.reading(date, rule)),
      ...this.surroundingsOf(rule),
      rule,
      counterpart: (other) => this.counterpart(other, date, rule),
      probed: (probe) => this.probe(probe, date),
      note: (text) => this.session.options.onNote?.(rule.id, text),
    }));
  }

  /** Each probe runs once for each date, however many rules ask for its metrics. */
  probe(probe: Probe, date: DataDate): Promise<ProbeRun> {
    return this.probeRuns.once(probe, date, async () => {
      this.checkValid(probe);
      return measureProbe(probe, { ...(await this.reading(date)), ...this.surroundingsOf(probe) });
    });
  }

  /** Each rule is measured once for each date, however often it is asked for. */
  measure(rule: Rule, date: DataDate): Promise<Measurement> {
    return this.measurements.once(rule, date, async () => {
      const context = await this.contextFor(rule, date);
      const kind = kindOf(rule.measure!);
      try {
        return await kind.measure(rule.measure!, context);
      } catch (error) {
        const isAboutSql = error instanceof UserError || (error instanceof EngineError && error.kind === "sql");
        if (isAboutSql && context.rows.table?.typeless && !kind.needsNoTypes) return NO_TYPES;
        throw error;
      }
    });
  }

  /** Whether the dataset has no rows in scope. False for a query that is linked to no table. */
  async isEmpty(date: DataDate): Promise<boolean> {
    this.checkValid(this.dataset);
    if (this.ownTable.length === 0) return false;
    const { rows, planner } = await this.reading(date);
    return rows.table!.typeless ?? (await planner.ask(emptinessRequest(rows)))[0]!.cell === "0";
  }

  /** How many rows the dataset has in scope. */
  async count(date: DataDate, settings: Rule["settings"]): Promise<number> {
    const { rows, planner } = await this.reading(date, undefined, settings);
    if (rows.table?.typeless) return 0;
    const [count] = await planner.ask({ rows, aggregates: [mapped`count(*)`] });
    return Number(count?.cell);
  }

  /** The rows that `date: latest` passes over, since their day has not come. */
  async countAfterToday(): Promise<number> {
    return this.session.options.dates ? 0 : (await this.findLatest()).later;
  }

  /** The schema in which the dataset's table is found; for a query with no table, the first that is searched. */
  async schema(date: DataDate): Promise<string | undefined> {
    const { rows } = await this.open({ dataset: this.dataset }, date, this.session.nowMs);
    return rows.table ? rows.table.schema : (await (await this.accessOn(date)).catalog.searchedSchemas())[0];
  }

  private surroundingsOf(subject: Rule | Probe): Surroundings {
    const { project, sources, options } = this.session;
    const disclosure = this.session.disclosureOf(subject);
    return { project, root: sources.root, isolate: sources.isolate, signal: options.signal, disclosure };
  }

  /** Another dataset is read on the same data date, unless the run gives none and it names its own. */
  private async counterpart(other: Dataset, date: DataDate, { scope }: Rule): Promise<Reading> {
    const reader = new DatasetReader(this.session, other);
    const keepsItsDate = other.date !== "today" && !this.session.options.dates && (await this.dates())[0] === date;
    const itsDate = keepsItsDate ? (await reader.dates())[0]! : date;
    return scope === "table"
      ? reader.open({ dataset: other, scope, settings: other.settings }, itsDate, this.session.nowMs)
      : reader.reading(itsDate);
  }

  private async defaultDate(): Promise<DataDate> {
    const { seconds } = await this.findLatest();
    return seconds ? dateAt(Math.floor(seconds.toNumber() * 1000), this.dataset.timezone) : this.calendarDate;
  }

  /** For `date: latest`, the newest partition value that is not after today. The planner answers it only once. */
  private async findLatest(): Promise<Newest> {
    const { dataset, calendarDate: today } = this;
    if (dataset.date !== "latest" || dataset.partition?.kind !== "column")
      return { seconds: undefined, lastsUntil: undefined, later: 0 };
    const { settings, timezone } = dataset;
    const { rows, planner } = await this.open({ dataset, scope: "table", settings }, today, this.session.nowMs);
    return readNewest(dataset.partition.column, rows, planner, endOfDay(today, timezone));
  }

  private async open(scope: RowScope, date: DataDate, nowMs: number, rule?: Rule): Promise<Reading> {
    this.checkValid(rule ?? this.dataset);
    const { catalog, ...access } = await this.accessOn(date);
    const earlier =
      rule && looksBack(rule)
        ? await catalog.firstWithRows(earlierFiles(this.dataset, date).map(({ table }) => table))
        : [];
    const tables = await catalog.holding([...this.ownTable, ...earlier, ...(rule ? tableArgumentsOf(rule) : [])]);
    const rows = new RowsSql(scope, tables, { date, nowMs });
    const listing = rule ? listingTablesOf(rule) : [];
    if (rule && listing.length > 0) {
      // A table that cannot be read is the query's to report.
      const known = await catalog
        .holding([...this.ownTable, ...tableArgumentsOf(rule), ...listing])
        .catch(() => tables);
      checkListedColumns(rule, rows.with(scope, known));
    }
    return { ...access, rows };
  }

  private accessOn(date: DataDate): Promise<Access> {
    const { session, dataset } = this;
    // Dated files have an engine for each date. Everything else has one for all.
    const { engine, catalog } = cached(this.sources, date, () => session.sourceOf(dataset, date));
    return cached(this.access, engine, async () => {
      await catalog.holding(this.ownTable);
      const others = this.rules.flatMap((rule) => [...tableArgumentsOf(rule), ...listingTablesOf(rule)]);
      await Promise.allSettled(others.map((name) => catalog.holding([name])));
      const queries = new Queries(engine, () => catalog.whole(), session.options.signal);
      return { catalog, queries, planner: new Planner(queries) };
    });
  }
}

export function calendarDateOf({ timezone, date }: Dataset, nowMs: number): DataDate {
  return addDays(dateAt(nowMs, timezone), date === "yesterday" ? -1 : 0);
}

function emptinessRequest(rows: RowsSql): ScanRequest {
  const alone = mapped`SELECT count(*) FROM (${rows.select(["1 AS one"])}\nLIMIT 1) dq_first`;
  return { rows, aggregates: [mapped`count(*)`], alone };
}
