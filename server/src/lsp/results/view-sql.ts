import { quoteText } from "../../engines/duckdb/text";
import type { GridColumn, GridView } from "../../protocol/grid";
import { isNumeric } from "../../sql/catalog";

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** The query for a view of the table `failed`, whose columns `c0`, `c1`... hold exact text. */
export function viewSql({ sort, filters }: GridView, columns: readonly GridColumn[]): string {
  const conditions = filters.map(({ column, text }) => conditionOf(`c${column}`, columns[column]!, text));
  const keys = sort ? sortKeysOf(`c${sort.column}`, columns[sort.column]!) : [];
  const order = [...keys.map((key) => `${key} ${sort!.descending ? "DESC" : "ASC"} NULLS LAST`), "rowid"];
  return `FROM failed WHERE ${["true", ...conditions].join(" AND ")} ORDER BY ${order.join(", ")}`;
}

// SQLite gives no type to an expression, and its numbers are numbers all the same.
function mayHoldNumbers({ kind }: GridColumn): boolean {
  return isNumeric(kind) || kind === "other";
}

function sortKeysOf(cell: string, column: GridColumn): string[] {
  return mayHoldNumbers(column) ? [...numberKeysOf(cell), cell] : [cell];
}

/** A double cannot tell long numbers apart, so exact types break its ties. */
function numberKeysOf(cell: string): string[] {
  return ["DOUBLE", "HUGEINT", "DECIMAL(38, 18)"].map((type) => `TRY_CAST(${cell} AS ${type})`);
}

function conditionOf(cell: string, column: GridColumn, filter: string): string {
  if (/^(not )?null$/i.test(filter)) return `${cell} IS ${filter}`;
  const [, sign, rest = ""] = /^(<=|>=|!=|<>|<|>|=)?\s*(.*)$/s.exec(filter)!;
  const wanted = rest.replace(/^"(.*)"$/s, "$1");
  const operator = sign ?? "=";
  const isEquality = ["=", "!=", "<>"].includes(operator);
  if (NUMBER.test(rest) && (!isEquality || (sign ? mayHoldNumbers(column) : isNumeric(column.kind)))) {
    return numberCondition(cell, operator, quoteText(rest));
  }
  // A comparison that is still being typed.
  if (sign && rest === "") return "true";
  return sign ? `${cell} ${sign} ${quoteText(wanted)}` : `contains(lower(${cell}), lower(${quoteText(wanted)}))`;
}

function numberCondition(cell: string, operator: string, number: string): string {
  const compared = (type: string): string => `TRY_CAST(${cell} AS ${type}) ${operator} TRY_CAST(${number} AS ${type})`;
  const exactly = `coalesce(${compared("DECIMAL(38, 18)")}, ${compared("HUGEINT")}, ${compared("DOUBLE")})`;
  const isTie = `TRY_CAST(${cell} AS DOUBLE) = TRY_CAST(${number} AS DOUBLE)`;
  return `CASE WHEN ${isTie} THEN ${exactly} ELSE ${compared("DOUBLE")} END`;
}
