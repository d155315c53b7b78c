import { withTriedAdvice } from "../advice";
import { type SourceRow, writtenText } from "../cell";
import { findHeader, type Header, ROWS_TO_JUDGE } from "../header";
import type { ReaderOptions } from "../options";
import { type Part, placed } from "../part";
import type { Origin } from "../place";
import { refuseRepeatedHeader } from "../repeated-header";
import type { Survey } from "../values/survey";
import { unpackRows } from "./packed-rows";

/** Surveys the table among a sheet's packed rows. Undefined for a sheet with nothing in it. */
export async function surveyTable(
  packs: readonly Buffer[],
  origin: Origin,
  survey: Survey,
  signal: AbortSignal,
): Promise<Omit<Part, "label"> | undefined> {
  async function* rowsAfter(last: number, signal: AbortSignal): AsyncGenerator<SourceRow[], void> {
    for await (const batch of unpackRows(packs, signal)) {
      yield batch.filter(({ line, cells }) => line > last && cells.some((cell) => writtenText(cell).trim() !== ""));
    }
  }
  const { options } = survey;
  const find = (options: ReaderOptions): Promise<Header | undefined> =>
    headerIn(rowsAfter(options.skip ?? 0, signal), origin, options);
  const header = await withTriedAdvice(find(options), options, find);
  if (!header) return undefined;

  const columns = survey.addHeader(header);
  const topRows = header.line - (options.header === false ? 1 : 0);
  for await (const rows of rowsAfter(topRows, signal)) {
    for (const { line, cells } of rows) {
      refuseRepeatedHeader({ line, cells }, header, origin, options);
      while (columns.length < cells.length) columns.push(survey.addUnnamed(columns));
      columns.forEach((column, at) => survey.add(column, cells[at], origin, line));
      survey.rows++;
    }
  }
  return {
    columns,
    async *rows(signal) {
      for await (const rows of rowsAfter(topRows, signal)) yield rows.map(({ cells }) => placed(cells, columns));
    },
  };
}

async function headerIn(
  batches: AsyncIterable<SourceRow[]>,
  origin: Origin,
  options: ReaderOptions,
): Promise<Header | undefined> {
  const rows: SourceRow[] = [];
  for await (const batch of batches) if (rows.push(...batch) >= ROWS_TO_JUDGE) break;
  const top = rows.slice(0, ROWS_TO_JUDGE).map(({ line, cells }, at) => ({
    line,
    cells: Array.from(cells, writtenText),
    followsBlank: line > (rows[at - 1]?.line ?? line) + 1,
  }));
  const header = findHeader(top, origin, options);
  if (header?.question) throw header.question;
  return header;
}
