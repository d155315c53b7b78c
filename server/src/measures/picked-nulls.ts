import { mapped, type MappedText } from "../base/text/mapped";
import { combinesSubqueries } from "../language/model/sql";
import { outlineOf } from "../language/sql/scopes/read";
import { TokenList } from "../language/sql/scopes/token-list";
import { codeTokens, isSymbol, isWord, splitAtCommas, type Token } from "../language/sql/tokens";
import { type Call, callsAggregate, plainAggregateCalls } from "../plan/aggregates";
import type { Reading } from "../plan/reading";
import { all, type Work } from "../plan/work";
import type { Statement } from "./definition";
import { onlyNullsMessage } from "./no-value";

/** Why a metric is NULL, if that is because the rows that its own SQL picks hold only NULLs in what it reads. */
export function* findPickedNulls(statement: Statement, reading: Reading): Work<string | undefined> {
  if ("query" in statement) return yield* findNullsInQuery(statement.query, reading);
  const [expression] = statement.scan.aggregates;
  if (!expression) return undefined;
  const tokens = codeTokens(expression.text, reading.rows.dialect.name);
  const searches = plainAggregateCalls(tokens).map((call) => findNullsInCall(expression, tokens, call, reading));
  return (yield* all(searches)).find(Boolean);
}

/** For `avg(x) FILTER (WHERE ...)` and `avg(CASE WHEN ... THEN x END)`. */
function* findNullsInCall(
  expression: MappedText,
  tokens: readonly Token[],
  { name, open, close, filter }: Call,
  reading: Reading,
): Work<string | undefined> {
  const inside = tokens.slice(open + 1, close);
  const textOf = (first: number, last: number): MappedText =>
    expression.slice(tokens[first]?.start ?? 0, tokens[last]?.end);
  const isCase = isWord(inside[0], "case") && isWord(inside[1], "when") && isWord(inside.at(-1), "end");
  const then = tokens.findIndex((token, at) => at > open && isWord(token, "then"));
  const [first, last] = isCase ? [then + 1, close - 2] : [open + 1, close - 1];
  const value = tokens.slice(first, last + 1);
  const isOneValue =
    splitAtCommas(value).length === 1 && !value.some((one) => isWord(one, "when", "else", "distinct", "null"));
  if (name.startsWith("count") || !(isCase || filter) || !isOneValue) return undefined;

  const tail = filter ? mapped` FILTER ${textOf(...filter)}` : "";
  const picked = isCase ? mapped`${textOf(open + 1, then)} 1 END` : "*";
  const aggregates = [picked, textOf(open + 1, close - 1)].map((argument) => mapped`count(${argument})${tail}`);
  const [total = 0, filled] = yield* reading.counts(aggregates);
  return total > 0 && filled === 0 ? onlyNullsMessage([textOf(first, last).text], [0], total) : undefined;
}

function* findNullsInQuery(query: MappedText, reading: Reading): Work<string | undefined> {
  const tokens = new TokenList(codeTokens(query.text, reading.rows.dialect.name));
  const { all } = tokens;
  if (!combinesSubqueries(all.slice(1))) return yield* findNullsInSelect(query, tokens, reading);
  for (let at = 1; at < all.length; at++) {
    if (!isSymbol(all[at], "(") || !tokens.startsQuery(at + 1)) continue;
    const close = tokens.after(at) - 1;
    const found = yield* findNullsInQuery(query.slice(all[at]?.end ?? 0, all[close]?.start), reading);
    if (found) return found;
    at = close;
  }
  return undefined;
}

/** Runs the query again with counts added to its list, so that they see the very rows that its value saw. */
function* findNullsInSelect(query: MappedText, tokens: TokenList, reading: Reading): Work<string | undefined> {
  const { rows } = reading;
  const { all } = tokens;
  const clauses = (...words: string[]): number[] =>
    tokens.findAll(0, all.length, (at) => tokens.isKeyword(at, ...words));
  const [select, another] = clauses("select");
  const from = clauses("from").find((at) => !isWord(all[at - 1], "distinct"));
  const [listStart, listEnd] = [all[select ?? -1]?.end, all[from ?? -1]?.start];
  if (another !== undefined || listStart === undefined || listEnd === undefined) return undefined;
  const list = all.filter(({ start }) => start >= listStart && start < listEnd);
  if (list.some((token) => isWord(token, "select", "over"))) return undefined;
  const isAggregate = callsAggregate(list);
  // The NULL of a subquery or an unknown function may stand for no rows.
  const isPlain = !list.some((token) => isSymbol(token, "(")) && all.filter((one) => isWord(one, "select")).length < 2;
  const columns = outlineOf(query.text, rows.dialect.name)
    .references.filter(({ role, start }) => role === "column" && start >= listStart && start < listEnd)
    .map(({ start, end }) => query.text.slice(start, end));
  const names = [...new Set(columns)];
  if (names.length === 0 || !(isAggregate || isPlain)) return undefined;

  const count = (condition: string): string =>
    isAggregate ? `count(CASE WHEN ${condition} THEN 1 END)` : `CASE WHEN ${condition} THEN 1 ELSE 0 END`;
  const filled = names.map((name) => `${name} IS NOT NULL`);
  const counts = ["1 = 1", filled.join(" AND "), ...filled].map(count);
  const counting = mapped`${query.slice(0, listEnd)}, ${counts.join(", ")} ${query.slice(listEnd)}`;
  const [[value, ...cells] = []] = (yield* reading.oneRow("why the metric has no value", counting, counts.length + 1))
    .rows;
  const [total = 0, whole, ...each] = cells.map(Number);
  return value === null && total > 0 && whole === 0 ? onlyNullsMessage(names, each, total) : undefined;
}
