// Makes a query see each cell as it needs to: as its text, or as its value.
import { cached } from "../../base/text/groups";
import type { ColumnUse, Span } from "../duckdb/column-uses";
import type { ParsedQuery } from "../duckdb/statement";
import { quoteName, textList } from "../duckdb/text";
import type { Flaw, SurveyedColumn } from "./values/column";
import { type FileView, writtenName } from "./view";

/** A query fails with this, then a flaw's number, a colon and the text of the cell that stopped it. */
const STOPPED = "dqrule unfit cell ";

interface Edit extends Span {
  readonly text: string;
}

/** One query, rewritten for the columns of its files. It throws if it needs a value that a column cannot give. */
export class Rewrite {
  readonly sql: string;
  /** The columns, in lower case, whose text as written it needs beside their values. */
  readonly written = new Set<string>();
  private readonly edits: Edit[] = [];
  /** Those that stop the query. Each is known to SQL by its index. */
  private readonly flaws: Flaw[] = [];
  /** By their definitions. */
  private readonly macroNames = new Map<string, string>();
  private readonly rowTests = new Map<Span, Set<string>>();

  /** Without `readsWritten`, a test of text gets the text of the value. */
  constructor(query: ParsedQuery, views: ReadonlyMap<string, FileView>, readsWritten: boolean) {
    const bytes = Buffer.from(query.sql);
    for (const mention of query.columns.uses) {
      const columns = columnsIn(views, mention);
      const use = columns.some(({ isNested }) => isNested) ? { ...mention, ...mention.field } : mention;
      const [refusal] = columns.flatMap((column) => column.refusal?.(use) ?? []);
      if (refusal) throw refusal;
      const sql = bytes.subarray(use.start, use.end).toString();
      const text = this.checked(use, columns, sql) ?? (readsWritten && this.withWritten(use, columns, sql));
      // DuckDB repeats the `c` of `CASE c WHEN …` for each branch.
      if (text && !this.edits.some(({ start }) => start === use.start)) this.edits.push({ ...use, text });
    }
    for (const test of query.columns.rowTests)
      this.edits.push({ ...test, text: `(${[...(this.rowTests.get(test) ?? [])].join(" OR ") || "FALSE"})` });

    this.edits.sort((a, b) => a.start - b.start);
    const parts = this.edits.map(
      (edit, at) => bytes.subarray(this.edits[at - 1]?.end ?? 0, edit.start).toString() + edit.text,
    );
    this.sql = parts.join("") + bytes.subarray(this.edits.at(-1)?.end ?? 0).toString();
  }

  /** The statements that define what the query calls. */
  get macros(): string[] {
    return [...this.macroNames].map(([definition, name]) => `CREATE OR REPLACE TEMP MACRO ${name}${definition}`);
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
  cellErrorIn(message: string): Error | undefined {
    const [, number, text = ""] = new RegExp(`^${STOPPED}(\\d+):(.*)$`, "s").exec(message) ?? [];
    return this.flaws[Number(number)]?.error(text);
  }

  /**
   * What takes the place of `sql`, if anything does. In a rule's condition a cell that lacks what is needed of it fails
   * its row. Anywhere else it stops the query, if the query comes to it.
   */
  private checked(use: ColumnUse, columns: readonly SurveyedColumn[], sql: string): string | undefined {
    const { role, rowTest, wordsNamed } = use;
    const { odd, unfilled, broken }: Partial<SurveyedColumn> =
      columns.find(({ odd }) => odd) ?? columns.find(({ unfilled }) => unfilled) ?? {};
    const needsValue = ["value", "ordered", "ordered text"].includes(role);
    const lack = needsValue ? odd : role === "presence" && use.isAlone ? unfilled : undefined;
    const failing = lack ?? broken;
    if (rowTest && failing) {
      // `d = 'Pending' OR d > …` has said what that cell means.
      const isNamed = failing === odd && wordsNamed.length > 0;
      const test = isNamed ? `${failing.test} AND NOT list_contains(${textList(wordsNamed)}, cell)` : failing.test;
      cached(this.rowTests, rowTest, () => new Set<string>()).add(this.call(sql, test, "FALSE"));
    }
    const value = odd && ["value", "ordered", "sorted"].includes(role) ? `CAST(cell AS ${odd.type})` : undefined;
    if (lack && !rowTest) return this.stopping(sql, lack, value);
    if (odd && value) return this.call(sql, `CASE WHEN ${odd.test} THEN NULL ELSE ${value} END`);
    const { unordered, isNested }: Partial<SurveyedColumn> = columns.find(({ unordered }) => unordered) ?? {};
    // The survey does not look into a nested value, so a field of one is checked in ORDER BY too.
    const isField = isNested && (use.path.length > 1 || use.field !== undefined);
    const isOrdered = role === "ordered" || (role === "sorted" && isField);
    return unordered && isOrdered && /\d/.test(use.bound ?? "0") ? this.stopping(sql, unordered(use)) : undefined;
  }

  /** What takes the place of `sql` where the cell's text as written decides. */
  private withWritten(use: ColumnUse, columns: readonly SurveyedColumn[], sql: string): string | undefined {
    const isQuoted = ["text", "other"].includes(use.role) && use.bound !== undefined;
    const [flaw] = isQuoted ? columns.flatMap((column) => column.writtenOtherwise?.(use.wordsNamed) ?? []) : [];
    const isText = needsWritten(use, columns);
    if (!isText && !flaw) return undefined;
    this.written.add(use.name);
    const written = [...use.path.slice(0, -1), writtenName(use.name)].map(quoteName).join(".");
    return isText || !flaw ? written : `CASE WHEN ${this.stopping(written, flaw, "TRUE")} THEN ${sql} END`;
  }

  private stopping(sql: string, flaw: Flaw, otherwise = "cell"): string {
    const number = this.flaws.includes(flaw) ? this.flaws.indexOf(flaw) : this.flaws.push(flaw) - 1;
    return this.call(sql, `CASE WHEN ${flaw.test} THEN error('${STOPPED}${number}:' || cell) ELSE ${otherwise} END`);
  }

  /** The macro lets other types through, because the name may be an alias, or that of another table's column. */
  private call(sql: string, ofText: string, ofOtherTypes = "cell"): string {
    const definition = `(cell VARCHAR) AS ${ofText}, (cell) AS ${ofOtherTypes}`;
    return `${cached(this.macroNames, definition, () => `dq_cell_${this.macroNames.size}`)}(${sql})`;
  }
}

/** All that a mention may stand for. A field of a nested value has its column among its qualifiers. */
export function columnsIn(views: ReadonlyMap<string, FileView>, { name, path, place }: ColumnUse): SurveyedColumn[] {
  return [...views].flatMap(([table, { columns }]) => {
    const ofTable = place?.table === table.toLowerCase() ? [...(columns?.values() ?? [])] : [];
    const placed = ofTable.filter((_, at) => at === (place?.at ?? at));
    const nested = path.map((step) => columns?.get(step)).filter((column) => column?.isNested);
    return [...placed, columns?.get(name), ...nested].flatMap((column) => column ?? []);
  });
}

/** Among odd cells a number has lost its last zeros, so only its text can equal `'1.50'`. */
function needsWritten({ role, wordsNamed }: ColumnUse, columns: readonly SurveyedColumn[]): boolean {
  const namesZeros = ["text", "other"].includes(role) && wordsNamed.some((word) => /^-?\d+\.\d*0$/.test(word));
  return columns.some(({ altersText, odd }) => altersText && (role === "written" || (namesZeros && odd)));
}
