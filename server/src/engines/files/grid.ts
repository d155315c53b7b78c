import { writtenText, type Batches, type SourceRow } from "./cell";
import { findHeader, isBlank, looksLikeData, NO_HEADER } from "./header";
import { placed, type Part } from "./part";
import { malformed, type Origin } from "./place";
import type { Survey } from "./values/survey";

/** Rows of cells with a header somewhere near the top, as a sheet has them. */
export interface Grid {
  /** The file's label. */
  readonly label: string;
  readonly origin: Origin;
  /** In order. Empty rows and the empty cells that end a row may be left out. Each call starts again. */
  rows(signal: AbortSignal): Batches<SourceRow>;
}

/** Undefined for a grid with nothing in it. */
export async function surveyGrid(grid: Grid, survey: Survey, signal: AbortSignal): Promise<Part | undefined> {
  const { options } = survey;
  const rows: SourceRow[] = [];
  for await (const batch of grid.rows(signal)) {
    for (const row of batch) if (row.line > (options.skip ?? 0) && !isBlank(row.cells.map(writtenText))) rows.push(row);
  }
  const width = rows.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  const top = rows.slice(0, 60).map(({ cells }) => Array.from({ length: width }, (_, at) => writtenText(cells[at])));
  const at = options.skip !== undefined || options.header === false ? 0 : findHeader(top);
  const header = top[at];
  if (!header) return undefined;
  if (options.header === undefined && looksLikeData(header, top.slice(at + 1))) {
    throw malformed({ origin: grid.origin, line: rows[at]!.line }, NO_HEADER.cause, NO_HEADER.choices);
  }
  const columns = survey.indexesOf(header);
  const data = rows.slice(options.header === false ? at : at + 1);
  for (const { line, cells } of data) {
    columns.forEach((column, at) => survey.add(column, cells[at], grid.origin, line));
  }
  survey.rows += data.length;
  return { label: grid.label, columns, rows: () => [data.map(({ cells }) => placed(cells, columns))] };
}
