// The one decision about which line is the header, for CSV files and for sheets. docs/files.md states the rule.
import { grouped } from "../../base/text/prose";
import type { ReaderOptions } from "./options";
import { MalformedFile, type Origin } from "./place";
import { isNumbered, isValue, JudgedRow, type TopRow, usualLooks } from "./top-rows";

/** How many rows that are not empty `findHeader` needs. */
export const ROWS_TO_JUDGE = 100;

export interface Header {
  /** With `header=false` it is also the first row of the data. */
  readonly line: number;
  readonly names: readonly string[];
  /** Nothing shows that it is a header, as when every column is text. */
  readonly mayBeData: boolean;
  /** At most one cell shows that it is a header, and that may be an odd cell in a row of data. */
  readonly isUnsure: boolean;
  /** Says which lines were skipped. */
  readonly note?: string;
  /** Set when the file has more than one line that may be the header. This one is only the likeliest. */
  readonly question?: MalformedFile;
}

/** `top` starts after the lines that the option `skip` leaves out. Undefined if it is empty. */
export function findHeader(top: readonly TopRow[], origin: Origin, options: ReaderOptions): Header | undefined {
  const rows = JudgedRow.all(top);
  const [first] = rows;
  if (!first) return undefined;
  const isPlaced = options.skip !== undefined || options.header === false;
  const starts = isPlaced ? [first] : tableStarts(rows, first);
  // `header=true` leaves nothing in doubt.
  const [header = first, rival] = starts.length > 1 && options.header ? [first] : starts;
  const ask = (cause: string, choices: readonly string[]): MalformedFile =>
    new MalformedFile({ origin, line: header.line }, cause, choices, true);

  let question: MalformedFile | undefined;
  if (rival) {
    question = ask(rivalry(header, rival, origin), starts.map(skipTo));
  } else if (header.isLikeData && options.header === undefined) {
    const choices = ["header=false", "header=true"];
    if (!isValue(header.looks[0]) && isNumbered(header.cells)) choices.reverse();
    const placed = [...choices.map((choice) => `${skipTo(header)}, ${choice}`), skipTo(first)];
    question = ask(
      "the first row looks like data, not like the names of columns.",
      header === first ? choices : placed,
    );
  }
  const isGuessed = options.header === undefined && !options.names;
  return {
    line: header.line,
    names: header.cells,
    mayBeData: isGuessed && header.provenNames === 0,
    isUnsure: isGuessed && header.provenNames < 2,
    note: header === first ? undefined : skippedNote(origin, first.line, header.line),
    question,
  };
}

/** The rows where the table may start, likeliest first. */
function tableStarts(rows: readonly JudgedRow[], top: JudgedRow): JudgedRow[] {
  const first = rows.find((row) => row.isFull || !row.isRemark) ?? top;
  const later = rows.slice(rows.indexOf(first) + 1);
  const isOverData = first.provenNames > 1 && later[0]?.couldBeRowUnder(first);
  let header = first;
  for (const row of later) {
    const isWider = row.width > header.width;
    if (isWider ? hasRows(row, later) && isMarked(row) : !isOverData && isSecondHeader(row, header, rows)) header = row;
  }
  if (header !== first) return areNotes(rows.slice(0, rows.indexOf(header)), header) ? [header] : [header, first];

  const mayBeSentence = first.isRemark && first.cells[1]?.startsWith(" ") && first.provenNames === 0;
  // A lone field may head one column whose values hold the separator. Reading the rows will tell.
  if ((first.isFull && !mayBeSentence) || first.fields === 1) return [first];
  // Right under a title of several cells, a header may have only a row such as `Nil return`.
  const mayHead = (row: JudgedRow): boolean => hasRows(row, later) || (row === later[0] && first.width > 1);
  const full = later.find((row) => row.isFull && row.width > 1 && mayHead(row));
  if (!full) return [first];
  const isNext = full === later[0];
  if (first.fits) return isNext && full.isLikeData ? [first, full] : [full, first];
  // Otherwise the rows are ragged, which is an error of its own.
  return isNext && !full.isLikeData ? [full, first] : [first];
}

/** The next row has several cells. Only a header right under its title may have no row at all. */
function hasRows(row: JudgedRow, later: readonly JudgedRow[]): boolean {
  const next = later[later.indexOf(row) + 1];
  return next ? next.width > 1 : later.length === 1;
}

/** It has names over values, or follows an empty line. */
function isMarked(row: JudgedRow): boolean {
  return row.fits && !row.isRemark && (row.provenNames > 0 || (row.followsBlank && !row.isLikeData));
}

/** It has other names, and stands between the header and the data. */
function isSecondHeader(row: JudgedRow, header: JudgedRow, rows: readonly JudgedRow[]): boolean {
  const at = rows.indexOf(row);
  if (row.looks.join() === rows[at + 1]?.looks.join() || row.cells.join() === header.cells.join()) return false;
  // One name proves little, as it may be an odd cell in a row of data.
  const isProven = row.provenNames > (header.isFull && !header.isRemark ? 1 : 0);
  const between = rows.slice(rows.indexOf(header) + 1, at);
  return isProven && row.fits && !row.isRemark && !between.some((other) => other.couldBeRowUnder(row));
}

/** None of the rows above a header can be one of its rows, all or part of the header, or a table of its own. */
function areNotes(above: readonly JudgedRow[], header: JudgedRow): boolean {
  const rows = above.filter((row) => !row.isRemark);
  const mayBelong = (row: JudgedRow): boolean => {
    const isWide = row.width * 2 > header.width || (row.isFull && row.looks[0] === "empty");
    const mayBeHeader = rows.length === 1 && !header.followsBlank && !row.looks.some(isValue);
    const startsWithValue = row.width > 1 && isValue(row.looks[0]);
    return row.width >= header.width || startsWithValue || (isWide && (mayBeHeader || row.couldBeRowUnder(header)));
  };
  const paragraphs: JudgedRow[][] = [];
  for (const row of above) {
    if (row.followsBlank || paragraphs.length === 0) paragraphs.push([]);
    if (row.width > 1 && !row.isRemark) paragraphs.at(-1)?.push(row);
  }
  return (rows.length === 0 || header.namesAll) && !rows.some(mayBelong) && !paragraphs.some(isTable);
}

/** Names, over columns that each hold one kind of cell. Settings hold a mix, or have labels that end in a colon. */
function isTable(paragraph: readonly TopRow[]): boolean {
  const [names, ...rows] = JudgedRow.all(paragraph);
  if (!names || names.isLikeData || names.looks.some(isValue) || rows[0]?.width !== names.width) return false;
  if (paragraph.some(({ cells }) => cells.some((cell) => cell.trim().endsWith(":")))) return false;
  return usualLooks(rows).every(
    (usual, at) => usual === "empty" || rows.filter(({ looks }) => looks[at] === usual).length * 3 >= rows.length * 2,
  );
}

/** Rows that outgrow the header are likelier than a second table, and skipping to them would lose the header. */
function rivalry(start: TopRow, rival: TopRow, { unit }: Origin): string {
  const other = `${unit} ${grouped(rival.line)}`;
  const [found, expected] = [start.fields ?? 0, rival.fields ?? 0];
  const mayOutgrow = rival.line < start.line && !start.followsBlank && found > expected;
  if (!mayOutgrow) return `the table may start here, or on ${other}. No ${unit} above its start is checked.`;
  return `the row has ${found} fields, but ${other} has ${expected}. If that is the header, add the names that it lacks, or quote the values that hold the separator. If not, the table may start here.`;
}

function skipTo({ line }: TopRow): string {
  return `skip=${line - 1}`;
}

function skippedNote({ label, unit }: Origin, first: number, header: number): string {
  const [from, to] = [grouped(first), grouped(header - 1)];
  const skipped = from === to ? `${unit} ${to} is` : `${unit}s ${from} to ${to} are`;
  return `In ${label}, ${skipped} skipped: the header is on ${unit} ${grouped(header)}.`;
}
