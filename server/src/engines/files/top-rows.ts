// What each of a file's first rows looks like beside the rows under it. header.ts draws the conclusion.
import { groupBy } from "../../base/text/groups";
import { looksLike, PLACEHOLDER } from "./values/looks";

/** A row that is not empty. */
export interface TopRow {
  readonly line: number;
  readonly cells: readonly string[];
  /** How many fields it has, where a row with another number of them is a fault. */
  readonly fields?: number;
  readonly followsBlank: boolean;
}

/** A `gap` is a word for "no value". */
type Look = "empty" | "word" | "gap" | "year" | "number" | "date" | "time" | "boolean" | "code";

/** How many rows say what the columns under a row hold. */
const ROWS_BELOW = 20;

export const isBlank = (cells: readonly string[]): boolean => cells.every((cell) => !cell.trim());
export const isValue = (look: Look = "empty"): boolean => !["empty", "word", "gap"].includes(look);

export class JudgedRow implements TopRow {
  readonly line: number;
  readonly cells: readonly string[];
  readonly fields: number | undefined;
  readonly followsBlank: boolean;
  /** How many cells it fills. */
  readonly width: number;
  private below: readonly JudgedRow[] = [];
  private knownLooks: readonly Look[] | undefined;
  private knownColumns: readonly Look[] | undefined;

  private constructor(row: TopRow) {
    ({ line: this.line, cells: this.cells, fields: this.fields, followsBlank: this.followsBlank } = row);
    this.width = row.cells.filter((cell) => cell.trim() !== "").length;
  }

  static all(top: readonly TopRow[]): JudgedRow[] {
    const rows = top.map((row) => new JudgedRow(row));
    for (const [at, row] of rows.entries()) row.below = rows.slice(at + 1, at + 1 + ROWS_BELOW);
    return rows;
  }

  get looks(): readonly Look[] {
    return (this.knownLooks ??= this.cells.map(lookOf));
  }

  /** It has as many fields as most rows under it. */
  get fits(): boolean {
    return isUsual(this.below, (row) => row.fields === this.fields || endsInSeparator(row, this));
  }

  /** It fits, and fills more than half of the columns under it, or all but the index that comes first. */
  get isFull(): boolean {
    const used = this.columns.filter((look) => look !== "empty").length;
    return this.fits && (this.width * 2 > used || (this.looks[0] === "empty" && this.width + 1 === used));
  }

  /** It leaves no column under it without a name, but for the first. */
  get namesAll(): boolean {
    return this.columns.every((look, at) => at === 0 || look === "empty" || (this.looks[at] ?? "empty") !== "empty");
  }

  /** A comment, the `sep=;` that Excel reads, or a title such as `Spend in July` or `Export of Friday, 3 May`. */
  get isRemark(): boolean {
    const [first = "", ...others] = this.cells.filter((cell) => cell.trim() !== "");
    if (/^(#[\s#]|sep=)/.test(first)) return true;
    if (this.below.length > 0 && isUsual(this.below, ({ cells }) => /^ \S/.test(cells[1] ?? ""))) return false;
    if (others.length === 0) return /^#|\S\s+\S/.test(first) && !this.isFull;
    return /\S\s+\S+\s+\S/.test(first) && others.every((cell) => cell.startsWith(" "));
  }

  /** Half of its cells over numbers or dates are such too. With none of those to judge by, its text comes again. */
  get isLikeData(): boolean {
    if (this.below.length === 0) return this.looks.some((look) => isValue(look) && look !== "year");
    const { names, values } = this.weighOver(this.columns);
    if (names.length + values === 0) return comesAgain(this, this.below);
    // A word that is also among the values, as `pending` may be, is an odd cell and no name.
    const isOddCell = (name: string): boolean =>
      unlike(this, this.below).some(({ cells }) => cells[this.cells.indexOf(name)] === name);
    return values >= names.length || names.every(isOddCell);
  }

  /** How many different names it has over columns of numbers or dates, if it has no value there. */
  get provenNames(): number {
    const { names, values } = this.weighOver(this.columns);
    return values === 0 ? new Set(names).size : 0;
  }

  couldBeRowUnder(header: JudgedRow): boolean {
    const { names, values } = this.weighOver(header.columns);
    return values > 0 && names.length === 0;
  }

  private get columns(): readonly Look[] {
    return (this.knownColumns ??= usualLooks(this.below));
  }

  /** Sorts its cells that stand over columns of values into names, and values like those of the column. */
  private weighOver(columns: readonly Look[]): { names: string[]; values: number } {
    const { cells, looks } = this;
    // `20 kg` could be either.
    const tells = (at: number): boolean =>
      looks[at] !== "empty" && !(looks[at] === "word" && /^\d/.test(cells[at] ?? ""));
    const places = [...looks.keys()].filter((at) => isValue(columns[at]) && tells(at));
    const count = (wanted: Look): number => places.filter((at) => looks[at] === wanted).length;
    // `2025,2026` over amounts are names, and so are `depth,10,20,30`. One year alone may be an amount.
    const yearsAreNames = count("year") + count("word") > 1;
    const numbersAreNames = count("word") > 0 && isNumbered(cells);
    const names = places.filter((at) => {
      const [look, column] = [looks[at], columns[at]];
      if (look === "year" && column === "number") return yearsAreNames;
      if (look === "number" && (column === "number" || column === "year")) return numbersAreNames;
      return look !== "gap" && look !== column;
    });
    return { names: names.map((at) => cells[at] ?? ""), values: places.length - names.length };
  }
}

/** Three or more whole numbers that rise by even steps, as over the wells of a plate. */
export function isNumbered(cells: readonly string[]): boolean {
  const [first = 0, second = 0, ...others] = cells.filter((cell) => /^\s*\d+\s*$/.test(cell)).map(Number);
  const step = second - first;
  return step > 0 && others.length > 0 && others.every((number, at) => number === second + step * (at + 1));
}

/** What most cells of each column look like. A column that few rows fill is `empty`. */
export function usualLooks(rows: readonly JudgedRow[]): Look[] {
  return Array.from({ length: Math.max(0, ...rows.map(({ looks }) => looks.length)) }, (_, at) => {
    const filled = rows.map(({ looks }) => looks[at] ?? "empty").filter((look) => look !== "empty");
    if (filled.length * 4 <= rows.length) return "empty";
    const hasNumber = filled.includes("number");
    const known = filled.filter((look) => look !== "gap");
    const groups = [...groupBy(known, (look) => (look === "year" && hasNumber ? "number" : look))];
    groups.sort(([a, inA], [b, inB]) => inB.length - inA.length || Number(a === "word") - Number(b === "word"));
    return groups[0]?.[0] ?? "word";
  });
}

function lookOf(cell: string): Look {
  const text = cell.trim();
  if (text === "") return "empty";
  if (/^(19|20)\d\d$/.test(text)) return "year";
  if (/^(true|false)$/i.test(text)) return "boolean";
  // `<0.5` is a measurement below its limit.
  const look = looksLike(text.replace(/^[<>≤≥]=? ?/, "")) ?? (/^[+(]?\d[\d\s.:/()-]*$/.test(text) ? "code" : undefined);
  // The longer words for "no value", such as `missing`, also make good names.
  return look ?? (text.length <= 4 && PLACEHOLDER.test(text) ? "gap" : "word");
}

/** In a column of text, its cell comes again, or has the pattern of most cells under it. */
function comesAgain(row: TopRow, below: readonly TopRow[]): boolean {
  const others = unlike(row, below);
  return row.cells.some((cell, at) => {
    const [column, pattern] = [others.flatMap(({ cells }) => cells[at] || []), patternOf(cell)];
    if (cell.trim() === "" || column.length === 0) return false;
    return column.includes(cell) || (pattern !== undefined && isUsual(column, (one) => patternOf(one) === pattern));
  });
}

/** Files that were joined have their header again. */
function unlike({ cells }: TopRow, rows: readonly TopRow[]): TopRow[] {
  return rows.filter((row) => row.cells.join() !== cells.join());
}

/** Of an email address, of a code such as `AB123`, or the start of a cell such as `S1` or `https://a`. */
function patternOf(cell: string): string | undefined {
  if (/\w@\w/.test(cell)) return "@";
  if (/\d\d/.test(cell)) return cell.replace(/\p{L}+/gu, "a").replace(/\d+/g, "9");
  return /^\p{L}+ ?(?=[\d.:/-])/u.exec(cell)?.[0];
}

/** Some programs end every row with a separator, but not the header. */
export function endsInSeparator({ cells }: TopRow, header: TopRow): boolean {
  return cells.length === header.cells.length + 1 && cells.at(-1) === "";
}

function isUsual<T>(items: readonly T[], holds: (item: T) => boolean): boolean {
  return items.filter(holds).length * 2 >= items.length;
}
