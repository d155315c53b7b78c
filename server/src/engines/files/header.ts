import type { Row } from "../engine";
import type { ReaderOptions } from "./options";

const DATA = /^[-+(]?\p{Sc}?\d[\d\s.,:/+TZ-]*%?\)?$/u;
const YEAR = /^(19|20)\d\d([-/]\d\d)?$/;

const isEmpty = (cell: string | null | undefined): boolean => !cell?.trim();
const isData = (cell: string | null | undefined): boolean => DATA.test(cell?.trim() ?? "");
const filled = (row: Row): string[] => row.filter((cell): cell is string => !isEmpty(cell));
export const isBlank = (row: Row): boolean => row.every(isEmpty);

/**
 * The index of the header among a file's first rows. Rows above it are passed over only when they read as a title,
 * for otherwise a header with too few names would be taken for one, and a row of data lost with it.
 */
export function findHeader(rows: readonly Row[]): number {
  const first = rows.findIndex((row) => !isBlank(row));
  for (let at = first; at >= 0 && at < rows.length; at++) {
    if (isBlank(rows[at]!)) continue;
    if (at > first && isHeaderUnderTitle(rows, first, at)) return at;
    const isComment = rows[at]![0]?.startsWith("#");
    if (!isComment && filled(rows[at]!).length >= usualWidth(rows.slice(at))) break;
  }
  return first;
}

/** A first row that has a number or date wherever the rows below do. Years can be names. */
export function looksLikeData(header: Row, rows: readonly Row[]): boolean {
  const next = rows.find((row) => !isBlank(row)) ?? [];
  const cells = header.filter((_, index) => isData(next[index]));
  return cells.length > 0 && cells.every((cell) => isData(cell) && !YEAR.test(cell!.trim()));
}

export const NO_HEADER = {
  cause: "the first row looks like data, not like the names of columns.",
  choices: ["header=false", "header=true"],
};

/** A name for each column, trimmed and distinct. An unnamed one is `column` and its index, as in DuckDB. */
export function columnNames(header: Row, options: ReaderOptions): string[] {
  const taken = new Set<string>();
  return header.map((cell, index) => {
    const tidy = options.header === false ? "" : cell?.trim().replace(/\s+/g, " ").normalize();
    const written = options.normalize_names
      ? tidy
          ?.toLowerCase()
          .match(/[\p{L}\p{N}]+/gu)
          ?.join("_")
      : tidy;
    const wanted = options.names?.[index] ?? (written || `column${index}`);
    let name = wanted;
    for (let copy = 1; taken.has(name.toLowerCase()); copy++) name = `${wanted}_${copy}`;
    taken.add(name.toLowerCase());
    return name;
  });
}

/** The most cells that a quarter of the rows fill. */
function usualWidth(rows: readonly Row[]): number {
  const counts = rows.map((row) => filled(row).length).filter((count) => count > 0);
  return counts.sort((a, b) => b - a)[Math.floor(counts.length / 4)] ?? 0;
}

function isHeaderUnderTitle(rows: readonly Row[], first: number, at: number): boolean {
  const [above, below] = [rows.slice(first, at), rows.slice(at + 1).filter((row) => !isBlank(row))];
  const header = rows[at]!;
  const names = filled(header);
  const isNames = names.length > 1 && new Set(names).size === names.length;
  const fitsRows = below.filter((row) => row.length === header.length).length * 2 >= below.length;
  if (!isNames || !fitsRows || header[0]?.startsWith("#") || names.length < usualWidth(below)) return false;
  if (names.some((name) => isData(name) && !YEAR.test(name.trim()))) return false;
  const hasEvidence =
    above.some(isBlank) || below.some((row) => row.some((cell, at) => isData(cell) && !isData(header[at])));
  return above.every((row) => {
    const cells = filled(row);
    if (cells.length === 0 || cells[0]!.startsWith("#")) return true;
    if (cells.length === 1 && (row.length > 1 || /\S\s+\S/.test(cells[0]!)) && !isEmpty(row[0])) {
      return hasEvidence || !header.some((cell) => cell?.startsWith(" "));
    }
    const hasGaps = row
      .slice(row.findIndex((cell) => !isEmpty(cell)))
      .some((cell, at) => at < cells.length && isEmpty(cell));
    return (
      hasEvidence &&
      (hasGaps ? cells.length * 2 : cells.length) < names.length &&
      (!isEmpty(row[0]) || above.some(isBlank))
    );
  });
}
