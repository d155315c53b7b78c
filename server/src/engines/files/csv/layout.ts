import { EngineError } from "../../engine";
import { findHeader, ROWS_TO_JUDGE, type Header } from "../header";
import type { ReaderOptions } from "../options";
import type { Origin } from "../place";
import { isBlank, type TopRow } from "../top-rows";
import { RecordReader, type CsvDialect, type CsvRecord } from "./records";

/** How a file is laid out, judged from its start. */
export interface Layout extends CsvDialect {
  readonly header: Header;
  /** A space follows every separator, and is no part of the value. */
  readonly isSpaced: boolean;
  /** How many lines come before the first row, the header's included. */
  readonly topLines: number;
  readonly newline: string;
}

/** In the order that settles a tie: a comma or bar is more often part of a value than a tab or semicolon. */
const DELIMITERS = ["\t", ";", ",", "|"];

interface Attempt {
  readonly dialect: CsvDialect;
  readonly header: CsvRecord;
  readonly decision: Header;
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

  const { dialect, header, decision, below, lineAfter } = best;
  if (decision.doubt) throw decision.doubt;
  const rows = below.map(({ cells }) => cells);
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
    header: hasTail ? { ...decision, names: [...header.cells, ""] } : decision,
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
  const records: (CsvRecord & TopRow & { lineAfter: number })[] = [];
  try {
    for (let followsBlank = false; records.length < ROWS_TO_JUDGE;) {
      while (options.comment && reader.startsWith(options.comment)) reader.skipLine();
      const record = reader.next();
      if (!record) break;
      if (!isBlank(record.cells))
        records.push({ ...record, fields: record.cells.length, followsBlank, lineAfter: reader.line });
      followsBlank = isBlank(record.cells);
    }
    if (records.length === 0) reader.end();
  } catch (error) {
    // A fault below the header is reported when the rows are read.
    if (!(error instanceof EngineError) || (isLast && records.length === 0)) throw error;
  }
  const decision = findHeader(records, origin, options);
  const header = decision && records[decision.at];
  if (!header) return undefined;
  const below = records.slice(decision.at + 1);
  const fit = below.length === 0 ? 1 : below.filter(({ fields }) => fields === header.fields).length / below.length;
  return { dialect, header, decision, below, lineAfter: header.lineAfter, fit };
}
