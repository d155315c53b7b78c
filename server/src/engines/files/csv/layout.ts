import { EngineError } from "../../engine";
import { findHeader, isBlank, looksLikeData, NO_HEADER } from "../header";
import type { ReaderOptions } from "../options";
import { malformed, type Origin } from "../place";
import { RecordReader, type CsvDialect, type CsvRecord } from "./records";

/** How a file is laid out, judged from its start. */
export interface Layout extends CsvDialect {
  readonly header: readonly string[];
  /** A space follows every separator, and is no part of the value. */
  readonly isSpaced: boolean;
  /** How many lines come before the first row, the header's included. */
  readonly topLines: number;
  readonly newline: string;
}

/** In the order that settles a tie: a comma or bar is more often part of a value than a tab or semicolon. */
const DELIMITERS = ["\t", ";", ",", "|"];
const RECORDS_TO_JUDGE = 40;

interface Attempt {
  readonly dialect: CsvDialect;
  readonly header: CsvRecord;
  readonly below: readonly CsvRecord[];
  readonly lineAfter: number;
  /** The share of rows that are as wide as the header. */
  readonly fit: number;
}

/** Undefined for a file with nothing in it. */
export function findLayout(start: string, origin: Origin, options: ReaderOptions): Layout | undefined {
  const quote = options.quote ?? '"';
  const escape = options.escape ?? quote;
  const attempts = (options.delim ? [options.delim] : DELIMITERS.filter((delim) => start.includes(delim)))
    .map((delim) => attempt(start, { delim, quote, escape }, origin, options))
    .filter((found): found is Attempt => found !== undefined && found.header.cells.length > 1);
  const best =
    attempts.sort((a, b) => score(b) - score(a))[0] ??
    attempt(
      start,
      { delim: options.delim ?? (/\.(tsv|tab)\b/i.test(origin.label) ? "\t" : ","), quote, escape },
      origin,
      options,
      true,
    );
  if (!best) return undefined;

  const { dialect, header, below, lineAfter } = best;
  const rows = below.map(({ cells }) => cells).filter((cells) => !isBlank(cells));
  if (options.header === undefined && looksLikeData(header.cells, rows)) {
    throw malformed({ origin, line: header.line }, NO_HEADER.cause, NO_HEADER.choices);
  }
  // Some programs end every row with a separator, but not the header.
  const width = header.cells.length;
  const hasTail = rows.length > 1 && rows.every((cells) => cells.length === width + 1 && cells[width] === "");
  const isSpaced =
    width > 1 &&
    [header.cells, ...rows].every(
      (cells) => cells.slice(1).filter((cell) => /^\S/.test(cell)).length * 2 < width - 1,
    ) &&
    header.cells[1]!.startsWith(" ");
  const topLines = (options.header === false ? header.line : lineAfter) - 1;
  return {
    ...dialect,
    header: hasTail ? [...header.cells, ""] : header.cells,
    isSpaced,
    topLines,
    newline: header.newline || "\n",
  };
}

/** More columns count for a little, so that one ragged row cannot turn the choice to a separator inside a value. */
function score({ fit, header }: Attempt): number {
  return Math.round(fit * 2) + Math.min(header.cells.length, 1000) / 2000 - (header.line > 1 ? 0.5 : 0);
}

function attempt(
  start: string,
  dialect: CsvDialect,
  origin: Origin,
  options: ReaderOptions,
  isLast = false,
): Attempt | undefined {
  const reader = new RecordReader(dialect, origin);
  reader.feed(start);
  while (reader.line <= (options.skip ?? 0) && !reader.isBetweenRecords) reader.skipLine();
  const records: (CsvRecord & { lineAfter: number })[] = [];
  try {
    for (let filled = 0; filled < RECORDS_TO_JUDGE;) {
      while (options.comment && reader.startsWith(options.comment)) reader.skipLine();
      const record = reader.next();
      if (!record) break;
      records.push({ ...record, lineAfter: reader.line });
      if (!isBlank(record.cells)) filled++;
    }
    if (records.every(({ cells }) => isBlank(cells))) reader.end();
  } catch (error) {
    // A fault below the header is reported when the rows are read.
    if (!(error instanceof EngineError) || (isLast && records.every(({ cells }) => isBlank(cells)))) throw error;
  }
  const rows = records.map(({ cells }) => cells);
  const isPlaced = options.skip !== undefined || options.header === false;
  const at = isPlaced ? rows.findIndex((row) => !isBlank(row)) : findHeader(rows);
  const header = records[at];
  if (!header) return undefined;
  const below = records.slice(at + 1);
  const widths = below.filter(({ cells }) => !isBlank(cells)).map(({ cells }) => cells.length);
  const fit = widths.length === 0 ? 1 : widths.filter((width) => width === header.cells.length).length / widths.length;
  return { dialect, header, below, lineAfter: header.lineAfter, fit };
}
