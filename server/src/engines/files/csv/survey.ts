import { quoteText } from "../../duckdb/text";
import { withTriedAdvice } from "../advice";
import { isUtf8Name, readBlocks, textOf } from "../blocks";
import type { SourceCell } from "../cell";
import type { DataFile } from "../locate";
import type { ReaderOptions } from "../options";
import { type Part, placed } from "../part";
import type { Origin } from "../place";
import { refuseRepeatedHeader } from "../repeated-header";
import { Survey } from "../values/survey";
import { FIRST_VALUES } from "../values/tally";
import { findLayout, type Layout } from "./layout";
import { RowReader } from "./rows";
import { skimPattern } from "./skim";
import { skimAhead } from "./skimmers";

/** How many rows are split by hand before the expression is made again from what they showed. */
const ROWS_BETWEEN_PATTERNS = 50;

/** Looks at every row of a file. If the file cannot be read, the error offers only options with which it can. */
export function surveyCsv(file: DataFile, survey: Survey, signal: AbortSignal): Promise<Part | undefined> {
  return withTriedAdvice(surveyRows(file, survey, signal), survey.options, (options) =>
    surveyRows(file, new Survey({ ...options, all_varchar: true }), signal),
  );
}

async function surveyRows(file: DataFile, survey: Survey, signal: AbortSignal): Promise<Part | undefined> {
  const { options } = survey;
  const origin: Origin = { label: file.label, unit: "line" };
  let surveyor: RowSurveyor | undefined;
  let start = "";
  for await (const { read, lines } of skimAhead(file, options.encoding, signal, () => surveyor?.pattern)) {
    if (lines !== undefined && surveyor?.acceptSkimmed(lines)) continue;
    const text = textOf(read(), { origin, line: surveyor?.reader.records.nextBlockLine ?? 1 });
    if (surveyor) surveyor.read(text);
    else {
      const layout = findLayout((start += text), origin, options);
      if (layout) (surveyor = new RowSurveyor(layout, origin, survey)).read(start);
    }
  }
  if (!surveyor) return undefined;
  const { reader, layout, columns } = surveyor;
  reader.records.end();
  survey.hasSemicolons ||= layout.delim === ";";

  const dialect = reader.isRegular ? nativeDialect(layout, options) : undefined;
  return {
    label: file.label,
    columns,
    native: dialect ? { path: file.path, dialect, hasEmptyRows: reader.hasEmptyRows } : undefined,
    async *rows(signal) {
      const again = new RowReader(layout, origin, options);
      for await (const block of readBlocks(file, options.encoding, signal)) {
        again.records.feed(textOf(block, { origin, line: again.records.nextBlockLine }));
        const rows: SourceCell[][] = [];
        for (let row = again.next(); row; row = again.next()) rows.push(placed(row.cells, columns));
        yield rows;
      }
    },
  };
}

class RowSurveyor {
  readonly reader: RowReader;
  readonly columns: readonly number[];
  pattern: string | undefined;
  private skimmer: RegExp | undefined;
  private rowsUntilPattern: number;
  /** Until a file shows a quote, a quicker pattern serves. */
  private hasQuotes = false;

  constructor(
    readonly layout: Layout,
    private readonly origin: Origin,
    private readonly survey: Survey,
  ) {
    this.reader = new RowReader(layout, origin, survey.options);
    this.columns = survey.addHeader(layout.header);
    this.rowsUntilPattern = Math.max(FIRST_VALUES - survey.rows, 1);
  }

  /** Takes a whole block as skimmed, if it starts where a row does. */
  acceptSkimmed(lines: number): boolean {
    if (!this.reader.canSkim || !this.reader.records.isBetweenRecords) return false;
    this.reader.records.line += lines;
    this.survey.rows += lines;
    return true;
  }

  read(text: string): void {
    const { reader, survey } = this;
    if (!this.hasQuotes && text.includes('"')) {
      this.hasQuotes = true;
      if (this.skimmer) this.renewPattern();
    }
    reader.records.feed(text);
    for (;;) {
      if (this.skimmer && reader.canSkim) survey.rows += reader.records.skim(this.skimmer);
      const row = reader.next();
      if (!row) return;
      refuseRepeatedHeader(row, this.layout.header, this.origin, survey.options);
      survey.rows++;
      this.columns.forEach((column, index) => survey.add(column, row.cells[index], this.origin, row.line));
      if (--this.rowsUntilPattern === 0) this.renewPattern();
    }
  }

  private renewPattern(): void {
    const { options, columns } = this.survey;
    const tallies = this.columns.flatMap((column) => columns[column] ?? []);
    const pattern =
      options.comment || this.layout.isSpaced
        ? undefined
        : skimPattern(this.layout, tallies, options.nullstr ?? [], this.hasQuotes);
    const isNew = pattern !== this.pattern;
    if (isNew) this.skimmer = pattern === undefined ? undefined : new RegExp(pattern, "y");
    this.pattern = pattern;
    this.rowsUntilPattern = ROWS_BETWEEN_PATTERNS * (isNew ? 1 : 10);
  }
}

/** The arguments of `read_csv` for this layout, if DuckDB's reader takes it as we do. */
function nativeDialect(layout: Layout, { header = true, comment, encoding }: ReaderOptions): string | undefined {
  const { delim, quote, escape, newline, isSpaced, topLines } = layout;
  const hasTitles = topLines > (header ? 1 : 0);
  const isUsual = quote === '"' && escape === '"' && delim.length === 1 && newline !== "\r";
  if (!isUsual || isSpaced || hasTitles || comment || !isUtf8Name(encoding)) return undefined;
  const ending = newline === "\n" ? "\\n" : "\\r\\n";
  return `delim = ${quoteText(delim)}, quote = '"', escape = '"', header = ${header}, new_line = '${ending}'`;
}
