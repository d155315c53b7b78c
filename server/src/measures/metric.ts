import { matchTables } from "../compile/names";
import { columnIn, columnReferences } from "../compile/references";
import type { RowsSql } from "../compile/rows-sql";
import { mayCutQuotients } from "../compile/traps/division";
import { replaceDivisors } from "../compile/traps/divisors";
import { EngineError } from "../engines/engine";
import type { Measurement } from "../judge/types";
import { isBuiltIn } from "../project/policy";
import type { Sql } from "../language/model/types";
import { scanAlone } from "../plan/scans";
import type { Column } from "../language/sql/catalog";
import { outlineOf } from "../language/sql/scopes/read";
import { flatTokens, TokenList } from "../language/sql/scopes/token-list";
import { codeTokens, isSymbol, isWord, unquote } from "../language/sql/tokens";
import { mapped, MappedText } from "../base/text/mapped";
import type { MeasureContext, MeasureKind, MeasureOf, Reading, Statement } from "./kind";
import { findLack, onlyNullsVerdict, WHERE_LEFT_NONE } from "./no-value";
import { NotFinite, numberStatement, readNumber } from "./numbers";
import { findPickedNulls } from "./picked-nulls";
import { nameNonNumbers } from "./strays";

const NOTHING_TO_ADD =
  "a sum found no rows or only NULLs, and counts as 0. If that is fine, write coalesce(sum(...), 0)";

const DIVIDES_BY_ZERO = "The metric divides by zero. If that is fine, write nullif(..., 0) around the divisor.";

export const metric: MeasureKind<MeasureOf<"metric">> = {
  statements: (measure, rows) => [numberStatement("value", measure.metric, rows)],

  async measure({ metric: sql }, context) {
    const rows = mayCutQuotients(sql, context.rows) ? await knowingTablesOf(sql, context) : context.rows;
    const statement = numberStatement("value", sql, rows);
    const countsRows = "scan" in statement && /^count\s*\(\s*\*\s*\)$/i.test(statement.scan.aggregates[0]!.text);
    const value = await readNumber(statement, context).catch(async (error: unknown) => {
      if (await failsForLackOfRows(error, statement, context)) return null;
      const cause = error instanceof NotFinite && (await nameNonNumbers(columnsReadBy(sql, rows), context));
      throw cause ? new EngineError("sql", cause) : error;
    });
    const found: Measurement = {
      value,
      unit: countsRows ? "rows" : "number",
      failed: null,
      tested: null,
      unknown: null,
    };
    return value === null ? { ...found, ...(await explainNull(sql, statement, context)) } : found;
  },
};

/** A run reads the types of only the tables that settings name, and a division in a query needs those of the others. */
async function knowingTablesOf(sql: Sql, { rows, queries, signal }: MeasureContext): Promise<RowsSql> {
  const { references } = outlineOf(rows.expandUnfiltered(sql).text, rows.dialect.name);
  const missing = references.flatMap(({ relation, role }) => {
    if (role !== "table" || relation?.source.kind !== "table") return [];
    const [name = "", schema, catalog] = relation.source.parts.map(unquote).reverse();
    return matchTables({ name, schema }, rows.catalog).length > 0 ? [] : { name, schema, catalog };
  });
  const distinct = new Map(missing.map((ref) => [JSON.stringify(ref), ref]));
  const catalogs = await Promise.all([...distinct.values()].map((ref) => queries.engine.catalog(ref, signal)));
  const [first] = catalogs;
  if (!first) return rows;
  const all = [rows.catalog, ...catalogs].flatMap(({ tables }) => tables);
  const tables = new Map(all.map((table) => [JSON.stringify([table.schema, table.name]), table]));
  return rows.with(rows.scope, { defaultSchemas: first.defaultSchemas, tables: [...tables.values()] });
}

/** Over no rows, a share divides by zero. That is no fault of SQL which the engine finds sound. */
async function failsForLackOfRows(error: unknown, statement: Statement, reading: Reading): Promise<boolean> {
  const { rows, planner, queries } = reading;
  if (!isAboutSql(error) || !rows.ruleFilter || !("scan" in statement)) return false;
  const { sql } = scanAlone(statement.scan);
  if (!sql.text.includes("/")) return false;
  await queries.describe(sql, rows);
  const { cause } = await findLack([], rows, planner);
  return cause === "where left none" || cause === "no rows";
}

async function explainNull(sql: Sql, statement: Statement, context: MeasureContext): Promise<Partial<Measurement>> {
  const { rows, planner, rule } = context;
  const lack = await findLack(columnsReadBy(sql, rows), rows, planner);
  if (lack.cause === "only NULLs") return { verdict: onlyNullsVerdict(lack.message, rule) };
  if (lack.cause === "no rows") return {};
  const nulls = !isBuiltIn(sql) && (await findPickedNulls(statement, context));
  if (nulls) return { verdict: onlyNullsVerdict(nulls, rule) };
  if (lack.cause === "too few values" && (await dividesByZero(sql, statement, context)))
    throw new EngineError("sql", DIVIDES_BY_ZERO);
  const value = await readWithZeroSums(sql, statement, context);
  if (lack.cause !== "too few values") return value === null ? { verdict: WHERE_LEFT_NONE } : { value };
  if (value === null) return {};
  // The SQL's own conditions left a sum nothing to add: no rows, or rows of NULLs that no count of ours has seen.
  return { value, doubts: lack.mayHaveNulls || readsOtherRows(sql, rows) ? [NOTHING_TO_ADD] : [] };
}

/** Whether a NULL metric gets a value once no divisor is zero. */
async function dividesByZero(sql: Sql, statement: Statement, reading: Reading): Promise<boolean> {
  const { rows } = reading;
  const [text] = "scan" in statement ? statement.scan.aggregates : [statement.query];
  if (!text || rows.dialect.divisionByZero !== "null") return false;
  const changed = replaceDivisors(text, sql, rows, (divisor) => mapped`(${divisor} + (${divisor} = 0))`);
  if (!changed) return false;
  const again: Statement =
    "scan" in statement
      ? { ...statement, scan: { ...statement.scan, aggregates: [changed] } }
      : { ...statement, query: changed };
  return (await readNumber(again, reading)) !== null;
}

function readsOtherRows({ source }: Sql, { dialect }: RowsSql): boolean {
  const tokens = codeTokens(source.text, dialect.name);
  return tokens.some((token, at) => isWord(token, "from", "join") && tokens[at + 1]?.text !== "${tableName}");
}

function columnsReadBy(sql: Sql, rows: RowsSql): Column[] {
  const { table } = rows;
  if (!table || table.typeless) return [];
  const references = columnReferences(rows.expandUnfiltered(sql).text, rows);
  return [...new Set(references.flatMap((found) => columnIn(table, found) ?? []))];
}

/** The metric when a sum of nothing is 0. In nested queries a sum may be a step to something else, such as a median. */
async function readWithZeroSums(sql: Sql, statement: Statement, reading: Reading): Promise<string | null> {
  const { name } = reading.rows.dialect;
  if (flatTokens(sql.source.text, name).filter((token) => isWord(token, "select")).length > 1) return null;
  const orZero = (text: MappedText): MappedText => sumsOrZero(text, new TokenList(codeTokens(text.text, name)));
  const zeroed: Statement =
    "scan" in statement
      ? { ...statement, scan: { ...statement.scan, aggregates: statement.scan.aggregates.map(orZero) } }
      : { ...statement, query: orZero(statement.query) };
  return readNumber(zeroed, reading).catch((error: unknown) => {
    // One sum divided by another has no value.
    if (isAboutSql(error)) return null;
    throw error;
  });
}

function sumsOrZero(text: MappedText, tokens: TokenList): MappedText {
  const { all } = tokens;
  const parts: (MappedText | string)[] = [];
  let copied = 0;
  for (const [at, token] of all.entries()) {
    if (token.start < copied || !isWord(token, "sum") || !isSymbol(all[at + 1], "(")) continue;
    const afterCall = tokens.after(at + 1);
    const next = isWord(all[afterCall], "filter") ? tokens.after(afterCall + 1) : afterCall;
    const end = all[next - 1]?.end;
    if (end === undefined || isWord(all[next], "over")) continue;
    parts.push(text.slice(copied, token.start), "coalesce(", text.slice(token.start, end), ", 0)");
    copied = end;
  }
  return MappedText.join([...parts, text.slice(copied)]);
}

function isAboutSql(error: unknown): boolean {
  return error instanceof EngineError && error.kind === "sql";
}
