// What each of a file's first rows looks like beside the rows under it. header.ts draws the conclusion.
import { isPlaceholder, looksLike } from "./values/looks";

/** A row that is not empty. */
export interface TopRow {
  readonly line: number;
  readonly cells: readonly string[];
  /** How many fields it has, in a format where rows can differ in that. */
  readonly fields?: number;
  readonly followsBlank: boolean;
}

type Look = "empty" | "word" | "gap" | "year" | "number" | "date" | "time" | "boolean" | "code";

/** How many rows say what the columns under a row hold. */
const ROWS_BELOW = 20;

export const isBlank = (cells: readonly (string | null)[]): boolean => cells.every((cell) => !cell?.trim());

function lookOf(cell: string): Look {
  const text = cell.trim();
  if (text === "") return "empty";
  if (/^(19|20)\d\d$/.test(text)) return "year";
  if (/^(true|false)$/i.test(text)) return "boolean";
  // `<0.5` is a measurement below its limit.
  const look = looksLike(text.replace(/^[<>≤≥]=? ?/, "")) ?? (/^[+(]?\d[\d\s.:/()-]*$/.test(text) ? "code" : undefined);
  // The longer words for "no value", such as `missing`, also make good names.
  return look ?? (text.length <= 4 && isPlaceholder(text) ? "gap" : "word");
}

const isValue = (look: Look | undefined): boolean => look !== undefined && !["empty", "word", "gap"].includes(look);

export class JudgedRow {
  readonly looks: readonly Look[];
  readonly filled: number;
  private usualLooks: readonly Look[] | undefined;
  private below: readonly JudgedRow[] = [];

  private constructor(readonly row: TopRow) {
    this.looks = row.cells.map(lookOf);
    this.filled = this.looks.filter((look) => look !== "empty").length;
  }

  static all(rows: readonly TopRow[]): JudgedRow[] {
    const judged = rows.map((row) => new JudgedRow(row));
    for (const [index, each] of judged.entries()) {
      each.below = judged.slice(index + 1, index + 1 + ROWS_BELOW).filter((other) => !other.isComment);
    }
    return judged;
  }

  /** As `# made by`, or the `sep=;` that Excel reads. A lone `#` names a column of row numbers. */
  get isComment(): boolean {
    const [first = ""] = this.row.cells;
    return /^(#[\s#]|sep=)/.test(first) || (first.startsWith("#") && this.filled === 1 && first !== "#REF!");
  }

  /** As `Export of Friday, 3 May`: several words, and a space after any comma. */
  get isProse(): boolean {
    const [first = "", ...others] = this.row.cells;
    return first.trim().split(/\s+/).length > 2 && others.every((cell) => /^( |$)/.test(cell));
  }

  /** A quick test that most rows of data fail: one of the next few rows has a value where it has something else. */
  get differsFromNext(): boolean {
    const differs = (look: Look, at: number): boolean => isValue(look) && look !== this.looks[at];
    return this.below.slice(0, 3).some(({ looks }) => looks.some(differs));
  }

  get hasRowsBelow(): boolean {
    return this.below.length > 0;
  }

  /** It has as many fields as most rows below it. */
  get fits(): boolean {
    const { fields } = this.row;
    const fitting = this.below.filter(
      ({ row }) => row.fields === fields || (row.cells.at(-1) === "" && row.fields === (fields ?? 0) + 1),
    );
    return fitting.length * 2 >= this.below.length;
  }

  /** The places of the columns that are in use below it, and that it leaves empty. */
  get gaps(): number[] {
    return this.columns.flatMap((look, at) => (look !== "empty" && (this.looks[at] ?? "empty") === "empty" ? at : []));
  }

  /** It fills every column. The first may be empty, as it is over an index. */
  get spans(): boolean {
    return this.gaps.every((at) => at === 0);
  }

  /** Where the rows below have numbers or dates, it has them too. */
  get isLikeData(): boolean {
    if (!this.hasRowsBelow) return this.looks.some((look) => isValue(look) && look !== "year");
    const likeness = this.likenessTo(this);
    const gaps = this.looks.filter((look, at) => look === "gap" && isValue(this.columns[at]));
    return likeness[0] === true || (gaps.length > 0 && gaps.length * 2 >= likeness.length);
  }

  /** It leaves only the first of that row's columns empty, as a header does over an index. */
  fillsPastIndex({ looks, filled }: JudgedRow): boolean {
    return (
      filled > 1 && looks.every((look, at) => at === 0 || look === "empty" || (this.looks[at] ?? "empty") !== "empty")
    );
  }

  /** It holds only words, the first of these rows is as wide, and in each column most of them look alike. */
  isOverTable(rows: readonly JudgedRow[]): boolean {
    const isUniform = (at: number): boolean => {
      const looks = rows.map((row) => row.looks[at]);
      const usual = usualLook(looks);
      return looks.filter((look) => look === usual).length * 3 >= looks.length * 2;
    };
    const isAsWide = rows[0]?.filled === this.filled;
    return isAsWide && this.looks.every((look, at) => look === "empty" || (look === "word" && isUniform(at)));
  }

  /** How many of its cells are names over a column of numbers or dates. */
  get provenNames(): number {
    return this.isLikeData ? 0 : this.likenessTo(this).filter((isLike) => !isLike).length;
  }

  /** It could be a row of the table under this header, or of another table. */
  couldBeDataUnder(header: JudgedRow): boolean {
    const likeness = this.likenessTo(header);
    const startsWithValue = isValue(this.looks[0]) && this.looks[0] !== "year";
    return this.filled > 1 && (startsWithValue || (likeness.length > 0 && likeness.every(Boolean)));
  }

  /** What most cells of each column hold in the rows below. A column that few of them fill is `empty`. */
  private get columns(): readonly Look[] {
    const { below } = this;
    const length = Math.max(0, ...below.map(({ looks }) => looks.length));
    return (this.usualLooks ??= Array.from({ length }, (_, at) => usualLook(below.map(({ looks }) => looks[at]))));
  }

  /** For each cell over a column of values under that header, whether it could be one of them. */
  private likenessTo({ columns }: JudgedRow): boolean[] {
    const overValues = this.looks.filter((_, at) => isValue(columns[at]));
    // `2025,2026` over amounts are names. One year alone may be an amount.
    const yearsAreNames = overValues.filter((look) => look === "year" || look === "word").length > 1;
    return this.looks.flatMap((look, at) => {
      if (look === "empty" || !isValue(columns[at])) return [];
      if (look === "year") return columns[at] === "year" || (columns[at] === "number" && !yearsAreNames);
      return look === "gap" || look === columns[at] || (look === "number" && columns[at] === "year");
    });
  }
}

function usualLook(looks: readonly (Look | undefined)[]): Look {
  const counts = new Map<Look, number>();
  let filled = 0;
  for (const look of looks) {
    if (look === undefined || look === "empty") continue;
    filled++;
    if (look !== "gap") counts.set(look, (counts.get(look) ?? 0) + 1);
  }
  if (filled * 4 <= looks.length) return "empty";
  const years = counts.get("year") ?? 0;
  if (counts.has("number")) counts.set("number", years + (counts.get("number") ?? 0));
  const [usual] = [...counts].sort(([a, inA], [b, inB]) => inB - inA || Number(a === "word") - Number(b === "word"));
  return usual?.[0] ?? "word";
}
