// Makes a query see each cell as it needs to: as its text, or as its value.
import type { ColumnUse } from "../duckdb/column-uses";
import type { Statement } from "../duckdb/statement";
import { quoteName, quoteText, textList } from "../duckdb/text";
import { cached } from "../../text/groups";
import { writtenName, type Reading } from "./reading";
import { PLACEHOLDER } from "./values/looks";
import type { Column } from "./values/column";

/** A query fails with one of these, then a column's number, a colon and the text of the cell that stopped it. */
const [ODD_CELL, NOT_WORDS] = ["dqrule odd cell ", "dqrule not words "];

interface Edit {
  /** In bytes. */
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

type Check = "value" | "value_or_null" | "readable" | "filled" | "words";

/** Text whose order is not that of its characters: `100`, `<0.5`, `20 kg`, `12/2025`, `3. Okt 2026`, `Q1 2026`. */
const STARTS_WITH_NUMBER = String.raw`(?:\pL[\pL\d]?\.? )?[^\pL\d]{0,4}\d[\d.,/:'-]*(?:\s.*|[^\d\s]{0,3})`;
/** With the year first, text is in order after all. */
const ISO_MONTH = String.raw`^\d{4}-\d\d(?:-|$)`;

/** One query, rewritten for the columns of its files. It throws if it needs a value that a column cannot give. */
export class Rewrite {
  readonly sql: string;
  /** The columns, in lower case, whose text as written it needs beside their values. */
  readonly written = new Set<string>();
  private readonly edits: Edit[] = [];
  /** Each is known to SQL by its index. */
  private readonly checked: Column[] = [];
  private readonly rowTests = new Map<object, Set<string>>();

  /** Without `readsWritten`, a test of text gets the text of the value. */
  constructor(query: Statement, readings: ReadonlyMap<string, Reading>, readsWritten: boolean) {
    const bytes = Buffer.from(query.sql);
    const textOf = ({ start, end }: ColumnUse): string => bytes.subarray(start, end).toString();
    const named = (name: string): Column[] =>
      [...readings.values()].flatMap((reading) => reading.columns?.get(name.toLowerCase()) ?? []);
    const placed = ({ place }: ColumnUse): Column[] =>
      [...readings].flatMap(([table, { columns }]) =>
        place?.table === table.toLowerCase() ? ([...(columns?.values() ?? [])][place.at] ?? []) : [],
      );
    for (const use of query.columns.uses) {
      const columns = [...placed(use), ...named(use.name)];
      for (const column of columns) refuseIfUnknowable(use, column);
      const withOddCells = columns.find((column) => column.values) ?? columns.find((column) => column.oddCell);
      const check = withOddCells && this.checkFor(use, withOddCells, textOf(use));
      // A field of a nested value has its column among its qualifiers.
      const ofWords = [...columns, ...use.path.flatMap(named).filter(({ isNested }) => isNested)].find(
        ({ notWords }) => notWords,
      );
      if (check) this.call(check, withOddCells, use, textOf(use));
      else if (ofWords && use.role === "ordered" && /\d/.test(use.bound ?? "0"))
        this.call("words", ofWords, use, textOf(use));
      else if (readsWritten && needsWritten(use, columns) && columns.some(({ altersText }) => altersText)) {
        this.written.add(use.name);
        this.replace(use, [...use.path.slice(0, -1), writtenName(use.name)].map(quoteName).join("."));
      }
    }
    for (const test of query.columns.rowTests)
      this.replace(test, `(${[...(this.rowTests.get(test) ?? [])].join(" OR ") || "FALSE"})`);

    this.edits.sort((a, b) => a.start - b.start);
    const parts = this.edits.map(
      (edit, at) => bytes.subarray(this.edits[at - 1]?.end ?? 0, edit.start).toString() + edit.text,
    );
    this.sql = parts.join("") + bytes.subarray(this.edits.at(-1)?.end ?? 0).toString();
  }

  /** The statements that define what the query calls. */
  get macros(): string[] {
    return this.checked.flatMap(macrosFor);
  }

  /** Where a byte of the rewritten query was in the query as it came. */
  originalOffset(offset: number): number {
    let growth = 0;
    for (const { start, end, text } of this.edits) {
      if (offset < start + growth) break;
      if (offset < start + growth + Buffer.byteLength(text)) return start;
      growth += Buffer.byteLength(text) - (end - start);
    }
    return offset - growth;
  }

  /** The error for the cell that stopped the query, if one did. */
  oddCellIn(message: string): Error | undefined {
    const [, cause, number, text = ""] = new RegExp(`^(${ODD_CELL}|${NOT_WORDS})(\\d+):(.*)$`, "s").exec(message) ?? [];
    return this.checked[Number(number)]?.[cause === ODD_CELL ? "oddCell" : "notWords"]?.(text);
  }

  /** In a rule's condition an odd cell fails its row. Anywhere else it stops the query, if the query comes to it. */
  private checkFor(use: ColumnUse, column: Column, sql: string): Check | undefined {
    const { values, mayHavePlaceholders, errors = [] } = column;
    const needsValue = values !== undefined && (use.role === "value" || use.role === "ordered");
    const needsFilling = use.role === "presence" && use.isAlone && (mayHavePlaceholders || errors.length > 0);
    if (values && use.role === "sorted") return "value_or_null";
    if (values && use.role === "ordered text" && !use.rowTest) return "readable";
    if (!use.rowTest) return needsValue ? "value" : needsFilling ? "filled" : undefined;

    const number = this.numberOf(column);
    const tests = cached(this.rowTests, use.rowTest, () => new Set<string>());
    // `d = 'Pending' OR d > …` has said what that cell means.
    const unlessNamed =
      use.wordsNamed.length > 0 ? ` AND NOT list_contains(${textList(use.wordsNamed)}, CAST(${sql} AS VARCHAR))` : "";
    if (needsValue || (values && use.role === "ordered text")) tests.add(`(dq_is_odd_${number}(${sql})${unlessNamed})`);
    else if (needsFilling) tests.add(`dq_is_unfilled_${number}(${sql})`);
    else if (errors.length > 0) tests.add(`dq_is_error_${number}(${sql})`);
    return needsValue ? "value_or_null" : undefined;
  }

  private call(check: Check, column: Column, use: ColumnUse, sql: string): void {
    this.replace(use, `dq_${check}_${this.numberOf(column)}(${sql})`);
  }

  private numberOf(column: Column): number {
    return this.checked.includes(column) ? this.checked.indexOf(column) : this.checked.push(column) - 1;
  }

  private replace({ start, end }: Pick<Edit, "start" | "end">, text: string): void {
    this.edits.push({ start, end, text });
  }
}

/** Among odd cells a number has lost its last zeros, so only its text can equal `'1.50'`. */
function needsWritten({ role, wordsNamed }: ColumnUse, columns: readonly Column[]): boolean {
  const namesZeros = wordsNamed.some((word) => /^-?\d+\.\d*0$/.test(word));
  return role === "written" || (["text", "other"].includes(role) && namesZeros && columns.some(({ values }) => values));
}

function refuseIfUnknowable({ role, bound }: ColumnUse, { ambiguity, orderingError }: Column): void {
  if (ambiguity && !["written", "text", "presence"].includes(role)) throw ambiguity.error;
  const error = role === "ordered" || role === "ordered text" ? orderingError?.(bound) : undefined;
  if (error) throw error;
}

/** Each lets other types through, because the name may be an alias, or that of another table's column. */
function macrosFor({ values, mayHavePlaceholders, errors = [] }: Column, number: number): string[] {
  const macro = (name: string, ofText: string, otherwise: string): string =>
    `CREATE OR REPLACE TEMP MACRO dq_${name}_${number}(cell VARCHAR) AS ${ofText}, (cell) AS ${otherwise}`;
  const isAmong = (words: readonly string[]): string =>
    words.map((word) => (word === "=" ? "starts_with(cell, '=')" : `trim(cell) = ${quoteText(word)}`)).join(" OR ") ||
    "FALSE";
  // The survey skims words, so it may not have seen them all.
  const isPlaceholder = `regexp_matches(trim(cell, ' \t\u00a0'), ${quoteText(PLACEHOLDER.source)}, 'i')`;
  const isUnfilled = mayHavePlaceholders ? `${isPlaceholder} OR ${isAmong(errors)}` : isAmong(errors);
  const stop = `error('${ODD_CELL}${number}:' || cell)`;
  const macros = [
    macro("is_error", isAmong(errors), "FALSE"),
    macro("is_unfilled", isUnfilled, "FALSE"),
    macro("filled", `CASE WHEN ${isUnfilled} THEN ${stop} ELSE cell END`, "cell"),
  ];
  if (!values) {
    const isNumeric = `regexp_full_match(cell, ${quoteText(STARTS_WITH_NUMBER)}) AND NOT regexp_matches(cell, ${quoteText(ISO_MONTH)})`;
    const words = `CASE WHEN ${isNumeric} THEN error('${NOT_WORDS}${number}:' || cell) ELSE cell END`;
    return [...macros, macro("words", words, "cell")];
  }
  const hasValue = `regexp_full_match(cell, ${quoteText(values.shape)})`;
  const whenValue = `CASE WHEN ${hasValue} THEN CAST(cell AS ${values.type})`;
  return [
    ...macros,
    macro("is_odd", `NOT ${hasValue}`, "FALSE"),
    macro("readable", `CASE WHEN NOT ${hasValue} THEN ${stop} ELSE cell END`, "cell"),
    macro("value", `${whenValue} WHEN cell IS NOT NULL THEN ${stop} END`, "cell"),
    macro("value_or_null", `${whenValue} END`, "cell"),
  ];
}
