import type { Sql } from "../model/types";
import { UserError } from "../text/location";
import { mapped, type MappedText } from "../text/mapped";
import type { MeasureKind, MeasureOf, Reading } from "./kind";
import { numberStatement, readNumber } from "./numbers";

/** Counts a query's rows in the engine, so that none of them travels. */
export async function countRowsOf(query: MappedText, { rows, queries }: Reading): Promise<number> {
  let count = mapped`SELECT count(*) FROM (\n${query}\n) dq_failed`;
  if (rows.dialect.needsDistinctColumnNames) {
    const names = (await queries.describe(query, rows)).map((_, index) => `c${index}`).join(", ");
    count = mapped`WITH dq_failed (${names}) AS (\n${query}\n) SELECT count(*) FROM dq_failed`;
  }
  return Number((await queries.oneRow(count, rows)).rows[0]![0]);
}

async function countTested(tested: Sql, reading: Reading): Promise<number> {
  const count = await readNumber(numberStatement("tested rows", tested, reading.rows), reading);
  if (count !== null && /^\d+(\.0*)?$/.test(count)) return Number(count);
  throw new UserError(`"tested_rows" must give a count, but gave ${count ?? "NULL"}.`, tested.source.locate());
}

export const failedRows: MeasureKind<MeasureOf<"failed_rows">> = {
  statements: ({ query, tested }, rows) => [
    { purpose: "failed rows", query: rows.expand(query) },
    ...(tested ? [numberStatement("tested rows", tested, rows)] : []),
  ],

  async measure(measure, context) {
    const [failed, tested] = await Promise.all([
      countRowsOf(context.rows.expand(measure.query), context),
      measure.tested ? countTested(measure.tested, context) : null,
    ]);
    return { value: String(failed), unit: "failed rows", failed, tested, unknown: null };
  },

  failedRows: ({ query }, { rows, queries }) => queries.stream(rows.expand(query), rows),
};
