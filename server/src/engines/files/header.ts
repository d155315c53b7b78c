// The one decision about which line is the header, for CSV files and for sheets.
import { grouped } from "../../text/prose";
import type { ReaderOptions } from "./options";
import { MalformedFile, type Origin } from "./place";
import { JudgedRow, type TopRow } from "./top-rows";

/** How many rows that are not empty `findHeader` needs. */
export const ROWS_TO_JUDGE = 100;

export interface Header {
  /** Its index among the rows. With `header=false` that row is also the first of the data. */
  readonly at: number;
  readonly names: readonly string[];
  /** Nothing shows that it is a header, as when every column is text. */
  readonly mayBeData: boolean;
  /** At most one cell shows that it is a header, and that may be an odd cell in a row of data. */
  readonly isUnsure: boolean;
  /** Says which lines were skipped. */
  readonly note?: string;
  /** Set when the file has more than one sensible reading. The header is then only the likeliest. */
  readonly doubt?: MalformedFile;
}

interface Choice {
  readonly header: JudgedRow;
  readonly doubt?: { readonly cause: string; readonly choices: readonly string[] };
}

/** `top` starts after the lines that the option `skip` leaves out. Undefined if it is empty. */
export function findHeader(top: readonly TopRow[], origin: Origin, options: ReaderOptions): Header | undefined {
  const rows = JudgedRow.all(top);
  const [first] = rows;
  if (!first) return undefined;
  const { header, doubt } = chooseAsTold(first, rows, origin, options);
  const { line, cells } = header.row;
  const skipped =
    line - first.row.line > 1
      ? `${origin.unit}s ${grouped(first.row.line)} to ${grouped(line - 1)} are`
      : `${origin.unit} ${grouped(line - 1)} is`;
  const isGuessed = options.header === undefined && !options.names;
  return {
    at: rows.indexOf(header),
    names: cells,
    mayBeData: isGuessed && header.provenNames === 0,
    isUnsure: isGuessed && header.provenNames < 2,
    ...(header !== first && {
      note: `In ${origin.label}, ${skipped} skipped: the header is on ${origin.unit} ${grouped(line)}.`,
    }),
    ...(doubt && { doubt: new MalformedFile({ origin, line }, doubt.cause, doubt.choices, true) }),
  };
}

/** `skip` says where the table starts. `header` says whether it has names, and leaves nothing in doubt. */
function chooseAsTold(first: JudgedRow, rows: readonly JudgedRow[], origin: Origin, options: ReaderOptions): Choice {
  const isPlaced = options.skip !== undefined || options.header === false;
  const chosen: Choice = isPlaced ? { header: first } : choose(first, rows, origin);
  if (options.header !== undefined) return chosen.doubt ? { header: first } : chosen;
  if (chosen.doubt || !chosen.header.isLikeData) return chosen;
  const cause = "the first row looks like data, not like the names of columns.";
  return { ...chosen, doubt: { cause, choices: ["header=false", "header=true"] } };
}

function choose(first: JudgedRow, rows: readonly JudgedRow[], { unit }: Origin): Choice {
  const likeliest = likeliestHeader(rows);
  const startingAt = ({ row }: JudgedRow): string => `skip=${row.line - 1}`;
  const either = (header: JudgedRow, cause: string, choices = [startingAt(header), startingAt(first)]): Choice => ({
    header,
    doubt: { cause, choices },
  });

  const above = likeliest ? rows.slice(0, rows.indexOf(likeliest)) : [];
  const isTitled = likeliest !== undefined && above.length > 0 && isUnderTitle(likeliest, above);
  if (isTitled && mayHoldData(above, likeliest)) {
    return either(likeliest, `this looks like the header, but a ${unit} above it may be data, or another header.`);
  }
  const header = isTitled ? likeliest : first;

  const next = rows[rows.indexOf(header) + 1];
  if (next && next.provenNames > 1 && header.gaps.some((at) => next.looks[at] === "word")) {
    const cause = `the header seems to go on in this ${unit}, but only one ${unit} can name the columns.`;
    return either(next, cause, [startingAt(next), startingAt(header)]);
  }

  // A single field may be the one column of a file whose values hold the separator. Its rows will tell.
  const isHeaderEnough = header.fits ? header.spans || header.filled > header.gaps.length : !likeliest;
  const table = likeliest ?? rows.find((row) => row.spans);
  if (isTitled || isHeaderEnough || first.row.fields === 1 || !table || table === first) return { header };
  const cause = `${unit} ${grouped(first.row.line)} does not name the columns that this ${unit} fills, so either may be the header.`;
  const asTable = [`${startingAt(table)}, header=false`, `${startingAt(table)}, header=true`];
  const orNone = table === next ? [startingAt(first), ...asTable] : [...asTable, startingAt(first)];
  return either(table, cause, table.isLikeData ? orNone : undefined);
}

/** The first row of names that spans the rows under it, unless a later one has a better claim. */
function likeliestHeader(rows: readonly JudgedRow[]): JudgedRow | undefined {
  let best: JudgedRow | undefined;
  for (const row of rows) {
    if (best && !row.differsFromNext) continue;
    // Some programs write the header as a comment.
    const isRemark =
      row.isComment && (row.isProse || row.filled === 1 || row.row.cells.some((cell) => cell.startsWith(" ")));
    const isCandidate = !isRemark && row.fits && row.spans && !row.isLikeData;
    if (isCandidate && (!best || outdoes(row, best, rows))) best = row;
  }
  return best;
}

function outdoes(later: JudgedRow, earlier: JudgedRow, rows: readonly JudgedRow[]): boolean {
  if (later.provenNames === 0 || later.filled < earlier.filled) return false;
  if (later.filled > earlier.filled) return true;
  // Otherwise it is a row with an odd cell, or the header once more.
  const standsOut =
    later.provenNames > 1 || (later.filled > 1 && (later.row.followsBlank || earlier.isProse || earlier.isComment));
  const between = rows.slice(rows.indexOf(earlier) + 1, rows.indexOf(later));
  const isDistinct = new Set(namesIn(later)).size === later.filled && sharedNames(later, earlier) < later.filled;
  return standsOut && isDistinct && !between.some((row) => row.couldBeDataUnder(later));
}

/** Something shows that this row is no data under a header that has too few names. */
function isUnderTitle(header: JudgedRow, above: readonly JudgedRow[]): boolean {
  const isSpaced = header.row.cells.some((cell) => cell.startsWith(" "));
  const isTitle = (row: JudgedRow): boolean =>
    row.isComment || (!isSpaced && (row.isProse || (row.row.fields === 1 && /\S\s+\S/.test(row.row.cells[0] ?? ""))));
  const isSetApart = [...above.slice(1), header].some(({ row }) => row.followsBlank) && header.hasRowsBelow;
  return header.provenNames > 0 || isSetApart || above.every(isTitle);
}

/** Some of these lines could be the header themselves, rows under it, or a table of their own. */
function mayHoldData(above: readonly JudgedRow[], header: JudgedRow): boolean {
  const rows = above.filter((row) => !row.isComment && !row.isProse);
  const isAlone = above.length === 1 && !header.row.followsBlank;
  const isAsWide = (row: JudgedRow): boolean =>
    (row.row.fields ?? 0) <= (header.row.fields ?? 0) &&
    ((isAlone && row.filled > header.filled / 2) || row.filled >= header.filled || row.fillsPastIndex(header));
  return (
    holdsTable(rows) ||
    rows.some((row) => isAsWide(row) || row.couldBeDataUnder(header) || sharedNames(row, header) > 1)
  );
}

/** The rows between two empty lines start with names, over columns that each hold one kind of cell. Settings hold a mix. */
function holdsTable(rows: readonly JudgedRow[]): boolean {
  const paragraphs: JudgedRow[][] = [];
  for (const row of rows) {
    if (row.row.followsBlank || paragraphs.length === 0) paragraphs.push([]);
    if (row.filled > 1) paragraphs.at(-1)?.push(row);
  }
  const hasLabel = (row: JudgedRow): boolean => namesIn(row).some((name) => name.endsWith(":"));
  return paragraphs.some((all) => !all.some(hasLabel) && all[0]?.isOverTable(all.slice(1)));
}

function namesIn({ row }: JudgedRow): string[] {
  return row.cells.map((cell) => cell.trim()).filter((cell) => cell !== "");
}

function sharedNames(row: JudgedRow, other: JudgedRow): number {
  const names = new Set(namesIn(other));
  return namesIn(row).filter((name) => names.has(name)).length;
}
