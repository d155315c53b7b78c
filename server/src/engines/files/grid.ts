import { writtenText, type Batches, type SourceRow } from "./cell";
import { findHeader, ROWS_TO_JUDGE } from "./header";
import { placed, type Part } from "./part";
import type { Origin } from "./place";
import { isBlank } from "./top-rows";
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
  async function* rowsFrom(first: number, signal: AbortSignal): AsyncGenerator<SourceRow[], void> {
    for await (const batch of grid.rows(signal)) {
      yield batch.filter(({ line, cells }) => line >= first && cells.some((cell) => !isBlank([writtenText(cell)])));
    }
  }

  const columns: number[] = [];
  let firstLine = 0;
  for await (const rows of withWholeTop(rowsFrom((options.skip ?? 0) + 1, signal))) {
    if (firstLine === 0) {
      const top = rows.slice(0, ROWS_TO_JUDGE).map(({ line, cells }, at) => ({
        line,
        cells: Array.from(cells, writtenText),
        followsBlank: line > (rows[at - 1]?.line ?? line) + 1,
      }));
      const header = findHeader(top, grid.origin, options);
      if (!header) return undefined;
      if (header.doubt) throw header.doubt;
      columns.push(...survey.addHeader(header));
      firstLine = (top[header.at]?.line ?? 0) + (options.header === false ? 0 : 1);
    }
    for (const { line, cells } of rows) {
      if (line < firstLine) continue;
      while (columns.length < cells.length) columns.push(survey.addUnnamed(columns));
      columns.forEach((column, at) => survey.add(column, cells[at], grid.origin, line));
      survey.rows++;
    }
  }
  return {
    label: grid.label,
    columns,
    async *rows(signal) {
      for await (const rows of rowsFrom(firstLine, signal)) yield rows.map(({ cells }) => placed(cells, columns));
    },
  };
}

/** The same rows, with enough of them in the first batch to find the header. There is always a first batch. */
async function* withWholeTop(batches: AsyncIterable<SourceRow[]>): AsyncGenerator<SourceRow[], void> {
  let top: SourceRow[] | undefined = [];
  for await (const batch of batches) {
    const rows: SourceRow[] = top ? [...top, ...batch] : batch;
    top = top && rows.length < ROWS_TO_JUDGE ? rows : undefined;
    if (!top) yield rows;
  }
  if (top) yield top;
}
