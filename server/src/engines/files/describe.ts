import type { Table } from "../../language/sql/catalog";
import { columnOf } from "../duckdb/cells";
import { ROW_TEST } from "../duckdb/column-uses";
import type { DuckDbSession } from "../duckdb/session";
import type { FileView } from "./view";

export async function describeTable(session: DuckDbSession, name: string, view: FileView): Promise<Table> {
  const { sql, columns: typed, facts, typeless, fileColumn } = view;
  const columns = (sql === undefined ? [] : await session.describe(sql)).map((column) => {
    const { awaitedType, writtenOtherwise } = typed?.get(column.name.toLowerCase()) ?? {};
    const type = awaitedType ?? column.type.replace(/^"NULL"$/, "NULL");
    return { ...columnOf(column.name, type), ...(writtenOtherwise && { mayBeCodes: true as const }) };
  });
  const hasOddCells = [...(typed?.values() ?? [])].some((column) => column.unfilled);
  return {
    name,
    isView: false,
    columns,
    primaryKey: [],
    foreignKeys: [],
    ...facts,
    ...(hasOddCells && { oddCellTest: `${ROW_TEST}()` }),
    ...(typeless && { typeless }),
    ...(fileColumn !== undefined && { fileColumn }),
  };
}
