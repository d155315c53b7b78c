import { tableSql } from "../compile/names";
import type { Dialect } from "../dialects/dialect";
import { EngineError, takeRows, type Engine } from "../engines/engine";
import { isNumeric, isTemporal, type Column, type Table } from "../sql/catalog";

/** By name, why a file will not give a column's values, as when `01/05/2026` may be either of two dates. */
export async function findRefusals(
  table: Table,
  engine: Engine,
  dialect: Dialect,
  signal?: AbortSignal,
): Promise<Map<string, EngineError>> {
  const refusals = new Map<string, EngineError>();
  const tryColumns = async (columns: readonly Column[]): Promise<void> => {
    const [first, second] = columns;
    if (!first) return;
    const least = columns.map(({ name }) => `min(${dialect.quoteName(name)})`);
    try {
      await takeRows(engine.query(`SELECT ${least.join(", ")} FROM ${tableSql(table, dialect)}`, { signal }));
    } catch (error) {
      if (!(error instanceof EngineError) || error.kind !== "source") throw error;
      if (!second) return void refusals.set(first.name, error);
      await tryColumns(columns.slice(0, columns.length >> 1));
      await tryColumns(columns.slice(columns.length >> 1));
    }
  };
  await tryColumns(table.columns.filter(({ kind }) => isNumeric(kind) || isTemporal(kind)));
  return refusals;
}
