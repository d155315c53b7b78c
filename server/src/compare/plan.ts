import type { Row } from "../engines/engine";
import type { TypeKind } from "../language/sql/catalog";

/** The rule's own dataset is 0, and the one that it matches is 1. */
export type Side = 0 | 1;

export interface SideColumn {
  readonly kind: TypeKind;
  /** The engine fills it with spaces to a fixed length. */
  readonly isPadded: boolean;
  /** The zone of its timestamps that have none. */
  readonly timezone: string;
}

export interface ColumnPair {
  readonly name: string;
  readonly sides: readonly [SideColumn, SideColumn];
}

/** What to compare. A row of either side holds the keys and then the columns. Plain data, to cross a process. */
export interface ComparisonPlan {
  readonly datasets: readonly [string, string];
  readonly keys: readonly ColumnPair[];
  readonly columns: readonly ColumnPair[];
  readonly tolerance: string | undefined;
}

/** A key counts once, as the first of these that it is. */
export const BREAK_KINDS = ["nullKey", "repeated", "onlyOwn", "onlyOther", "differs"] as const;
export type BreakKind = (typeof BREAK_KINDS)[number];

export interface BreakCounts {
  /** Distinct keys, on both sides together. */
  readonly keys: number;
  readonly breaks: Record<BreakKind, number>;
  /** For each column, the keys that differ in it. */
  readonly byColumn: number[];
}

export interface BreakBatch {
  /** The keys, the kind of break, the column, and each side's value. */
  readonly rows: readonly Row[];
  /** On the last batch. */
  readonly tally?: BreakCounts;
}

/** Add both sides, then read until a batch has the tally. One call at a time. */
export interface Comparison {
  add(side: Side, rows: readonly Row[]): Promise<void>;
  /** With `wantsRows` false the breaks are only counted. */
  read(wantsRows: boolean): Promise<BreakBatch>;
  /** Stops what is running, and removes every trace of the data. */
  close(): Promise<void>;
}
