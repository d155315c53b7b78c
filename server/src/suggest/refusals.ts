import { tableSql } from "../compile/names";
import type { Dialect } from "../dialects";
import { type Engine, EngineError, takeRows } from "../engines/engine";
import { type Column, isNumeric, isTemporal, type Table } from "../language/sql/catalog";

/** The columns of a file that will not give their values, as when `01/05/2026` may be either of two dates. */
export interface Refusals {
  /** By the column's name. */
  readonly reasons: ReadonlyMap<string, EngineError>;
  /** Those of them whose cells cannot even be counted, such as a workbook's errors. */
  readonly uncountable: ReadonlySet<string>;
}

export const NO_REFUSALS: Refusals = { reasons: new Map(), uncountable: new Set() };

export async function findRefusals(
  table: Table,
  engine: Engine,
  dialect: Dialect,
  signal?: AbortSignal,
): Promise<Refusals> {
  const refusing = async (total: string, columns: readonly Column[]): Promise<[string, EngineError][]> => {
    const [first, second] = columns;
    if (first === undefined) return [];
    const totals = columns.map(({ name }) => `${total}(${dialect.quoteName(name)})`);
    try {
      await takeRows(engine.query(`SELECT ${totals.join(", ")} FROM ${tableSql(table, dialect)}`, { signal }));
      return [];
    } catch (error) {
      if (!(error instanceof EngineError) || error.code !== "sql") throw error;
      if (second === undefined) return error.details.isOnlyUnordered ? [] : [[first.name, error]];
      const half = Math.floor(columns.length / 2);
      return [...(await refusing(total, columns.slice(0, half))), ...(await refusing(total, columns.slice(half)))];
    }
  };
  const ordered = table.columns.filter(({ kind }) => isNumeric(kind) || isTemporal(kind) || kind === "text");
  const reasons = new Map(await refusing("min", ordered));
  const uncountable = await refusing("count", table.columns);
  return { reasons: new Map([...uncountable, ...reasons]), uncountable: new Set(uncountable.map(([name]) => name)) };
}
