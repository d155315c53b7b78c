import { expandOwn } from "../compile/own-sql";
import type { RowsSql } from "../compile/rows-sql";
import { isBuiltIn } from "../project/policy";
import type { Rule, Sql } from "../language/model/types";
import { UserError } from "../base/text/location";
import { mapped, type MappedText } from "../base/text/mapped";
import type { MeasureContext, MeasureKind, MeasureOf, Reading } from "./kind";
import { addsNullRows, anyNull } from "./null-columns";
import { unlessOdd } from "./odd-cells";
import { numberStatement, readNumber } from "./numbers";
import { isAboutSchema, readSchemaFaults } from "./schema";

function countSql(query: MappedText): MappedText {
  return mapped`SELECT count(*) FROM (\n${query}\n) dq_failed`;
}

/** Counts a query's rows in the engine, so that none of them travels. */
export async function countRowsOf(query: MappedText, { rows, queries }: Reading): Promise<number> {
  let count = countSql(query);
  if (rows.dialect.needsDistinctColumnNames) {
    const names = (await queries.describe(query, rows)).map((_, index) => `c${index}`).join(", ");
    count = mapped`WITH dq_failed (${names}) AS (\n${query}\n) SELECT count(*) FROM dq_failed`;
  }
  return Number((await queries.oneRow(count, rows)).rows[0]![0]);
}

/** A built-in template reads only the columns that it names, so the rules of one `each` can share a reading of a file. */
async function countFailed(
  { query }: MeasureOf<"failed_rows">,
  sql: MappedText,
  context: MeasureContext,
): Promise<number> {
  const { rule, rows, planner } = context;
  const sharesReading = rule.eachColumn && rows.dataset.source?.kind === "file" && isBuiltIn(query);
  return sharesReading ? planner.fileCounts.count(countSql(sql), rows, rule.block) : countRowsOf(sql, context);
}

async function countTested(tested: Sql, reading: Reading): Promise<number> {
  const count = await readNumber(numberStatement("tested rows", tested, reading.rows), reading);
  if (count !== null && /^\d+(\.0*)?$/.test(count)) return Number(count);
  throw new UserError(`"tested_rows" must give a count, but gave ${count ?? "NULL"}.`, tested.source.locate());
}

function queryOf({ query }: MeasureOf<"failed_rows">, rows: RowsSql, rule: Rule): MappedText {
  const sql = expandOwn(query, rows, "condition");
  const isNull = addsNullRows(rule) && anyNull(rule, rows);
  if (!isNull) return sql;
  const test = unlessOdd(isNull, true, rows);
  return mapped`SELECT * FROM (\n${sql}\n) dq_found WHERE NOT ${test}\nUNION ALL\n${rows.select(["*"], test)}`;
}

export const failedRows: MeasureKind<MeasureOf<"failed_rows">> = {
  statements: (measure, rows, rule) => [
    { purpose: "failed rows", query: queryOf(measure, rows, rule) },
    ...(measure.tested ? [numberStatement("tested rows", measure.tested, rows)] : []),
  ],

  async measure(measure, context) {
    const { rows, rule } = context;
    const query = queryOf(measure, rows, rule);
    const [found, tested] = await Promise.all([
      isAboutSchema(rule)
        ? readSchemaFaults(query, context)
        : countFailed(measure, query, context).then((failed) => ({ unit: "failed rows" as const, failed })),
      measure.tested ? countTested(measure.tested, context) : null,
    ]);
    return { ...found, value: String(found.failed), tested, unknown: null };
  },

  failedRows: (measure, { rows, queries, rule }) => queries.stream(queryOf(measure, rows, rule), rows),
};
