import type { Batches, SourceCell } from "./cell";

/** One surveyed file of a dataset, or its rows in memory. */
export interface Part {
  readonly label: string;
  /** The index in the survey of each column that this file has, in the file's order. */
  readonly columns: readonly number[];
  /** Reads the rows again, each cell at its column's index in the survey. */
  rows(signal: AbortSignal): Batches<readonly SourceCell[]>;
  /** Set when DuckDB's own reader, which is much quicker, gives the same rows. */
  readonly native?: NativeCsv;
}

export interface NativeCsv {
  readonly path: string;
  /** Arguments of `read_csv`. */
  readonly dialect: string;
  readonly hasEmptyRows: boolean;
}

export function placed(cells: readonly SourceCell[], columns: readonly number[]): SourceCell[] {
  const row: SourceCell[] = [];
  columns.forEach((column, index) => (row[column] = cells[index] ?? null));
  return row;
}
