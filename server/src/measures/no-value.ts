import { countWhere } from "../compile/conditions";
import type { RowsSql } from "../compile/rows-sql";
import type { Measurement } from "../judge/types";
import type { Rule } from "../language/model/types";
import type { Planner } from "../plan/planner";
import type { Column } from "../language/sql/catalog";
import { mapped } from "../base/text/mapped";
import { counted, listOf } from "../base/text/prose";

type Verdict = NonNullable<Measurement["verdict"]>;

/** Why an aggregate over a rule's rows gave no value. */
export type Lack =
  | { readonly cause: "no rows" | "where left none" }
  | { readonly cause: "too few values"; readonly mayHaveNulls: boolean }
  | { readonly cause: "only NULLs"; readonly message: string };

export const WHERE_LEFT_NONE: Verdict = { outcome: "no_data", message: `no rows meet "where"` };

/** `columns` are those that the aggregate reads. It costs a second scan, which only a missing value pays for. */
export async function findLack(columns: readonly Column[], rows: RowsSql, planner: Planner): Promise<Lack> {
  if (!rows.table) return { cause: "too few values", mayHaveNulls: true };
  if (rows.table.typeless) return { cause: "no rows" };
  const count = async (scope: RowsSql, among: readonly Column[] = []): Promise<number> => {
    const isFilled = among.map(({ name }) => `${rows.dialect.quoteName(name)} IS NOT NULL`).join(" AND ");
    const aggregates = [isFilled ? countWhere(isFilled, rows.dialect) : mapped`count(*)`];
    const [found] = await planner.ask({ rows: scope, aggregates });
    return Number(found?.cell ?? 0);
  };
  const [beforeWhere, all, whole, ...filled] = await Promise.all([
    count(rows.with({ ...rows.scope, where: undefined })),
    count(rows),
    count(rows, columns),
    ...columns.map((column) => count(rows, [column])),
  ]);
  if (all === 0) return { cause: beforeWhere === 0 ? "no rows" : "where left none" };
  if (whole > 0) return { cause: "too few values", mayHaveNulls: whole < all };
  const names = columns.map(({ name }) => name);
  return { cause: "only NULLs", message: onlyNullsMessage(names, filled, all) };
}

/** `filled` has each column's count of values, among `all` rows. */
export function onlyNullsMessage(names: readonly string[], filled: readonly number[], all: number): string {
  const empty = names.filter((_, at) => filled[at] === 0);
  const subject =
    empty.length > 0 ? `${listOf(empty, "and")} ${empty.length > 1 ? "are" : "is"}` : `${listOf(names)} is`;
  const everywhere = all === 1 ? "the only row" : `${empty.length > 0 ? "all" : "each of"} ${counted(all, "row")}`;
  return `${subject} NULL in ${everywhere}`;
}

export function onlyNullsVerdict(message: string, { onlyNulls }: Rule): Verdict {
  return { outcome: onlyNulls, message: `no value: ${message}` };
}
