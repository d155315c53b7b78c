import type { RowsSql } from "../compile/rows-sql";
import type { RowBatch } from "../engines/engine";
import type { Measurement } from "../judge/types";
import type { Measure, Rule } from "../model/types";
import type { Planner } from "../plan/planner";
import type { Queries } from "../plan/queries";
import type { ScanRequest } from "../plan/scans";
import type { MappedText } from "../text/mapped";

/** Some rows of a dataset on one data date, and the ways to read them. */
export interface Reading {
  readonly rows: RowsSql;
  /** For aggregates over the rows, which then share a scan. */
  readonly planner: Planner;
  /** For any other SQL. */
  readonly queries: Queries;
}

export interface MeasureContext extends Reading {
  readonly rule: Rule;
}

/** SQL that a rule would run. */
export type Statement = { readonly purpose: "value" | "tested rows" | "failed rows" } & (
  { readonly query: MappedText } | { readonly scan: ScanRequest }
);

export type MeasureOf<Kind extends Measure["kind"]> = Extract<Measure, { kind: Kind }>;

export interface MeasureKind<Own extends Measure> {
  /** Runs nothing. */
  statements(measure: Own, rows: RowsSql, rule: Rule): Statement[];
  measure(measure: Own, context: MeasureContext): Promise<Measurement>;
  /** With a `limit`, no more rows than that will be read. */
  failedRows?(measure: Own, context: MeasureContext, limit?: number): AsyncIterable<RowBatch>;
}
