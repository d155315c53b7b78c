import type { RowsSql } from "../compile/rows-sql";
import type { RowBatch } from "../engines/engine";
import type { Measurement } from "../judge/types";
import type { Dataset, Measure, Probe, Project, Rule } from "../language/model/types";
import type { Planner } from "../plan/planner";
import type { Queries } from "../plan/queries";
import type { ScanRequest } from "../plan/scans";
import type { Disclosure } from "../base/text/disclosure";
import type { MappedText } from "../base/text/mapped";
import type { ProbeRun } from "./probe";

/** Some rows of a dataset on one data date, and the ways to read them. */
export interface Reading {
  readonly rows: RowsSql;
  /** For aggregates over the rows, which then share a scan. */
  readonly planner: Planner;
  /** For any other SQL. */
  readonly queries: Queries;
}

/** What work outside the dataset's engine needs to know of the run. */
export interface Surroundings {
  readonly project: Project;
  /** Absolute. */
  readonly root: string;
  /** Whether heavy work belongs in a child process. */
  readonly isolate: boolean;
  readonly signal: AbortSignal | undefined;
  readonly disclosure: Disclosure;
}

/** There is one for each rule and data date in a run, so a measure can keep something under it. */
export interface MeasureContext extends Reading, Surroundings {
  readonly rule: Rule;
  /** The rows of another dataset that correspond to the rule's. */
  counterpart(other: Dataset): Promise<Reading>;
  /** Runs one of the dataset's probes, unless this run has already. */
  probed(probe: Probe): Promise<ProbeRun>;
  /** Says how far a long measure has come. With no text, that it is over. */
  note(text?: string): void;
}

/** SQL that a rule would run. */
export type Statement = { readonly purpose: "value" | "tested rows" | "failed rows" | "unknown rows" } & (
  { readonly query: MappedText } | { readonly scan: ScanRequest }
);

export type MeasureOf<Kind extends Measure["kind"]> = Extract<Measure, { kind: Kind }>;

export interface MeasureKind<Own extends Measure> {
  /** It can measure a file that has no rows to learn types from, so an error there is a real one. */
  readonly needsNoTypes?: true;
  /** Runs nothing. */
  statements(measure: Own, rows: RowsSql, rule: Rule): Statement[];
  measure(measure: Own, context: MeasureContext): Promise<Measurement>;
  /** With a `limit`, no more rows than that will be read. */
  failedRows?(measure: Own, context: MeasureContext, limit?: number): AsyncIterable<RowBatch>;
}
