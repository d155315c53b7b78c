import type { Row } from "../engine";

/** One surveyed file of a dataset, or its rows in memory. */
export interface Part {
  readonly label: string;
  /** Reads the rows again, as text, each cell at its column's index in the survey. */
  rows(signal: AbortSignal): AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>;
  /** Set when DuckDB's own reader, which is much quicker, gives the same rows. */
  readonly native?: NativeCsv;
}

export interface NativeCsv {
  readonly path: string;
  /** The index in the survey of each of the file's columns. */
  readonly columns: readonly number[];
  /** Arguments of `read_csv`. */
  readonly dialect: string;
  readonly hasEmptyRows: boolean;
}

export function placed(cells: Row, columns: readonly number[]): Row {
  const row: Row[number][] = [];
  columns.forEach((column, index) => (row[column] = cells[index] ?? null));
  return row;
}
