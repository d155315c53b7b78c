// Times that are compared with a bare date, on an engine that holds them as text.
import type { Dialect } from "../dialects/dialect";
import { isTemporal } from "../sql/catalog";
import { codeTokens, isSymbol, isWord, type Token } from "../sql/tokens";
import { MappedText } from "../text/mapped";
import type { Stretch } from "./quotients";
import { columnReferences } from "./references";
import type { RowsSql } from "./rows-sql";

type Compare = NonNullable<Dialect["compareWithDay"]>;

interface Comparison extends Stretch {
  readonly sql: string;
}

const BEFORE_A_CONDITION = ["where", "having", "on", "when", "then", "else", "select", "and", "or", "not"];
/** Each one deepens the expression, which the engine bounds at 1,000. */
const MOST_LISTED_DAYS = 500;
const TURNED: Readonly<Record<string, string>> = { "<": ">", ">": "<", "<=": ">=", ">=": "<=" };

/** As text, `2026-01-02 00:00:00` comes after `2026-01-02`. This makes them equal, as on the other engines. */
export function comparingWithDays(sql: MappedText, rows: RowsSql): MappedText {
  const { compareWithDay, name } = rows.dialect;
  if (!compareWithDay || !/'\d{4}-\d\d-\d\d'|\bdate\s*\(|\bcurrent_date\b/i.test(sql.text)) return sql;
  const tokens = codeTokens(sql.text, name);
  const places = new Map(tokens.map(({ start }, at) => [start, at]));
  const reader = new Comparisons(sql.text, tokens, compareWithDay);
  const found = columnReferences(sql.text, rows).flatMap(({ column, reference }) => {
    const [kind, start] = [column.origin?.column.kind, places.get(reference.start)];
    if (start === undefined || !(kind === "text" || isTemporal(kind))) return [];
    return reader.of({ start, end: start + reference.parts.length * 2 - 1 }) ?? [];
  });
  const parts: MappedText[] = [];
  let copied = 0;
  for (const { start, end, sql: comparison } of found.sort((a, b) => a.start - b.start)) {
    const [from, to] = [tokens[start]?.start ?? 0, tokens[end - 1]?.end ?? 0];
    parts.push(sql.slice(copied, from), MappedText.standingFor(comparison, sql.locate(from, to)));
    copied = to;
  }
  return MappedText.join([...parts, sql.slice(copied)]);
}

class Comparisons {
  constructor(
    private readonly text: string,
    private readonly tokens: readonly Token[],
    private readonly compare: Compare,
  ) {}

  /** The comparison of this column with a day, where it stands by itself and text would get it wrong. */
  of(column: Stretch): Comparison | undefined {
    const found = this.dayAfter(column) ?? this.dayBefore(column) ?? this.rangeOrList(column);
    if (!found) return undefined;
    const [before, after] = [this.tokens[found.start - 1], this.tokens[found.end]];
    const opens = !before || /^[(,]$/.test(before.text) || isWord(before, ...BEFORE_A_CONDITION);
    const closes = !after || /^[),]$/.test(after.text) || (after.kind === "word" && !isWord(after, "collate"));
    return opens && closes ? found : undefined;
  }

  private dayAfter(column: Stretch): Comparison | undefined {
    const day = this.dayAt(column.end + 1);
    const sql = day && this.write(column, this.tokens[column.end]?.text, day);
    return day && sql ? { start: column.start, end: day.end, sql } : undefined;
  }

  private dayBefore(column: Stretch): Comparison | undefined {
    const { tokens } = this;
    const last = column.start - 2;
    const opener = isSymbol(tokens[last], ")") && tokens.findLastIndex((one, at) => at < last && isSymbol(one, "("));
    const day = this.dayAt(opener === false ? last : opener - 1);
    const operator = tokens[column.start - 1]?.text ?? "";
    const sql = day?.end === last + 1 && this.write(column, TURNED[operator] ?? operator, day);
    return day && sql ? { start: day.start, end: column.end, sql } : undefined;
  }

  private rangeOrList(column: Stretch): Comparison | undefined {
    const { tokens } = this;
    const isNegated = isWord(tokens[column.end], "not");
    const at = isNegated ? column.end + 1 : column.end;
    const whole = (end: number, sql: string): Comparison => ({
      start: column.start,
      end,
      sql: isNegated ? `(NOT (${sql}))` : `(${sql})`,
    });
    if (isWord(tokens[at], "between")) {
      const low = tokens[at + 1]?.kind === "string" ? { start: at + 1, end: at + 2 } : this.dayAt(at + 1);
      const high = low && isWord(tokens[low.end], "and") ? this.dayAt(low.end + 1) : undefined;
      if (!low || !high) return undefined;
      return whole(high.end, `${this.textOf(column)} >= ${this.textOf(low)} AND ${this.write(column, "<=", high)}`);
    }
    if (!isWord(tokens[at], "in") || !isSymbol(tokens[at + 1], "(")) return undefined;
    const days: string[] = [];
    for (let day = this.dayAt(at + 2); day && days.length < MOST_LISTED_DAYS; day = this.dayAt(day.end + 1)) {
      days.push(this.compare(this.textOf(column), "=", this.textOf(day)));
      if (isSymbol(tokens[day.end], ")")) return whole(day.end + 1, days.join(" OR "));
      if (!isSymbol(tokens[day.end], ",")) break;
    }
    return undefined;
  }

  /** Text gets `<` and `>=` right. */
  private write(column: Stretch, operator: string | undefined, day: Stretch): string | undefined {
    const compare = (by: "=" | ">" | "<="): string => this.compare(this.textOf(column), by, this.textOf(day));
    if (operator === ">" || operator === "<=") return compare(operator);
    if (operator === "=" || operator === "==") return compare("=");
    return operator === "<>" || operator === "!=" ? `(NOT ${compare("=")})` : undefined;
  }

  /** A date that is the same for every row. `day = date(day)` tests how a value is written, and is left alone. */
  private dayAt(start: number): Stretch | undefined {
    const { tokens } = this;
    if (/^'\d{4}-\d\d-\d\d'$/.test(tokens[start]?.text ?? "") || isWord(tokens[start], "current_date"))
      return { start, end: start + 1 };
    if (!isWord(tokens[start], "date") || !isSymbol(tokens[start + 1], "(")) return undefined;
    let close = start + 2;
    while (tokens[close]?.kind === "string" || isSymbol(tokens[close], ",")) close++;
    return isSymbol(tokens[close], ")") ? { start, end: close + 1 } : undefined;
  }

  private textOf({ start, end }: Stretch): string {
    return this.text.slice(this.tokens[start]?.start, this.tokens[end - 1]?.end);
  }
}
