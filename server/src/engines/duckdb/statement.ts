import { EngineError } from "../engine";
import { checkQuery } from "../guard";
import { DuckDbError } from "./errors";
import type { Session } from "./session";
import { quoteText } from "./text";

/** Table functions that only compute or list. The others read files, run SQL from text or change the instance. */
const HARMLESS_TABLE_FUNCTION =
  /^(range|generate_series|unnest|repeat|repeat_row|json_each|json_tree|pg_timezone_names|pragma_(table_info|version)|duckdb_(columns|constraints|functions|indexes|keywords|schemas|settings|tables|types|views))$/;
const ORDERING_OPERATOR = /^COMPARE_((LESS|GREATER)THAN(OREQUALTO)?|(NOT_)?BETWEEN)$/;
const ORDERING_FUNCTION = /^(min|max|least|greatest|median|quantile(_disc)?|arg_?m(in|ax)|m(in|ax)_by)$/;

/** A user's query that the guards let through, with what DuckDB's own parser found in it. */
export interface Statement {
  readonly sql: string;
  /** As written. */
  readonly tables: ReadonlySet<string>;
  /** In lower case, as are the sets below. */
  readonly withNames: ReadonlySet<string>;
  readonly columns: ReadonlySet<string>;
  /** The columns whose order matters to the result: those under `<`, BETWEEN, `max` and the like. */
  readonly orderedColumns: ReadonlySet<string>;
  /** The columns that something is computed from, but for those that the query itself takes as text. */
  readonly usedColumns: ReadonlySet<string>;
  /** For each SELECT that only hands on columns of a subquery, those columns. */
  readonly handedOn: readonly ReadonlySet<string>[];
}

interface Node {
  readonly type?: unknown;
  readonly table_name?: string;
  readonly function?: Node;
  readonly function_name?: string;
  readonly column_names?: readonly string[];
  readonly using_columns?: readonly string[];
  readonly cte_map?: { readonly map: readonly { readonly key: string }[] };
  readonly alias?: string;
  readonly child?: Node;
  readonly children?: readonly Node[];
  readonly cast_type?: unknown;
  readonly select_list?: readonly Node[];
  readonly from_table?: Node;
  readonly query_location?: number;
}

interface Parsed {
  readonly error: boolean;
  readonly error_type?: string;
  readonly error_message?: string;
  readonly position?: string;
}

export async function readStatement(session: Session, text: string): Promise<Statement> {
  const sql = checkQuery(text, "duckdb");
  const [row] = await session.rows(`SELECT json_serialize_sql(${quoteText(sql)}, skip_null := true)`);
  const parsed = JSON.parse(row![0]!) as Parsed;
  if (parsed.error) throw parseError(parsed);

  const [tables, withNames, columns, orderedColumns] = [names(), names(), names(), names()];
  const [usedColumns, plainItems] = [names(), new Set<Node>()];
  const handedOn: Set<string>[] = [];
  const pending: [value: unknown, isOrdered: boolean][] = [[parsed, false]];
  for (const [value, isOrdered] of pending) {
    const node = value as Node;
    const type = typeof node.type === "string" ? node.type : "";
    if (type === "BASE_TABLE") tables.add(node.table_name!);
    if (type === "TABLE_FUNCTION") checkTableFunction(node, sql);
    for (const { key } of node.cte_map?.map ?? []) withNames.add(key.toLowerCase());
    if (node.from_table?.type === "SUBQUERY" && node.select_list?.every((item) => item.column_names && !item.alias)) {
      for (const item of node.select_list) plainItems.add(item);
      handedOn.push(new Set(node.select_list.map((item) => item.column_names!.at(-1)!.toLowerCase())));
    }
    for (const name of [...(node.column_names ?? []), ...(node.using_columns ?? [])]) {
      columns.add(name.toLowerCase());
      if (!plainItems.has(node)) usedColumns.add(name.toLowerCase());
      if (isOrdered) orderedColumns.add(name.toLowerCase());
    }
    const orders = ORDERING_OPERATOR.test(type) || ORDERING_FUNCTION.test(node.function_name ?? "");
    for (const child of Object.values(node) as unknown[]) {
      if (typeof child === "object" && child !== null) pending.push([child, type === "" ? isOrdered : orders]);
    }
  }
  return { sql, tables, withNames, columns, orderedColumns, usedColumns, handedOn };
}

const names = (): Set<string> => new Set();

function parseError({ error_type, error_message = "", position }: Parsed): Error {
  if (error_type === "parser") return new DuckDbError("Parser", error_message, position ? Number(position) : undefined);
  return new EngineError("refused", "Only a plain query can run. A PIVOT must list its values with IN.");
}

function checkTableFunction(node: Node, sql: string): void {
  const name = node.function?.function_name?.toLowerCase() ?? "";
  if (HARMLESS_TABLE_FUNCTION.test(name)) return;
  const position = Buffer.from(sql).subarray(0, node.query_location).toString().length;
  const message = `A rule cannot call the table function ${name}. To read a file, declare it as a dataset and use its name.`;
  throw new EngineError("refused", message, { position });
}
