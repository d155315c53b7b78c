import { UserError } from "../../base/errors";
import { quoteText } from "../../engines/scratch";
import { type Column, isNumeric } from "../../language/sql/catalog";

export type GridColumn = Pick<Column, "name" | "kind">;

/** Columns go by position, since a query can return two with one name. */
export interface GridView {
  readonly sort?: { readonly column: number; readonly descending: boolean };
  /** As typed: some text to contain, a comparison such as `> 5`, `null` or `not null`. */
  readonly filters: readonly { readonly column: number; readonly text: string }[];
}

const NUMBER = /^[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const MOMENT = /^\d{4}(-\d\d(-\d\d([ T]\d\d(:\d\d){0,2})?)?)?$/;
const TIME = /^\d\d(:\d\d){0,2}$/;

export const SHOWN = "COLUMNS('^c')";

/**
 * The query for a view of the table `failed`, whose columns `c0`, `c1`... hold exact text. A column in `valued` holds a
 * file's text as written, such as `27/11/2026`, and is sorted and compared by its value in `v0`, `v1`...
 */
export function viewSql(
  { sort, filters }: GridView,
  columns: readonly GridColumn[],
  valued: ReadonlyMap<number, GridColumn>,
): string {
  const cellOf = (index: number, byValue: boolean): [string, GridColumn] => {
    const value = byValue ? valued.get(index) : undefined;
    return value ? [`v${index}`, value] : [`c${index}`, columns[index]!];
  };
  const conditions = filters.map(({ column, text }) => conditionOf(...cellOf(column, /^[<>=!]/.test(text)), text));
  const keys = sort ? sortKeysOf(...cellOf(sort.column, true)) : [];
  const order = [...keys.map((key) => `${key} ${sort?.descending ? "DESC" : "ASC"} NULLS LAST`), "rowid"];
  return `SELECT ${SHOWN} FROM failed WHERE ${["true", ...conditions].join(" AND ")} ORDER BY ${order.join(", ")}`;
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
  const [, sign, rest = ""] = /^(<=|>=|!=|<>|<|>|=)?\s*(.*)$/s.exec(filter) ?? [];
  // A comparison that is still being typed.
  if (sign && rest === "") return "true";
  if (sign === "!=" || sign === "<>") return `(${comparisonOf(cell, column, "=", rest)}) IS NOT TRUE`;
  if (sign) return comparisonOf(cell, column, sign, rest);
  if (isNumeric(column.kind) && NUMBER.test(rest)) return comparisonOf(cell, column, "=", rest);
  return `contains(lower(${cell}), lower(${quoteText(unquoted(rest))}))`;
}

function comparisonOf(cell: string, column: GridColumn, operator: string, wanted: string): string {
  const { name, kind } = column;
  const isOrder = operator !== "=";
  const isDated = kind === "date" || kind === "timestamp" || kind === "timestamptz";
  if (MOMENT.test(wanted) && (isDated || wanted.length >= "yyyy-mm-dd".length)) {
    // The cell is cut to what was typed, so that a day stands for all of it. SQLite keeps its times as text.
    const whole = `CASE WHEN length(${cell}) = 10 THEN ${cell} || ' 00:00:00' ELSE replace(${cell}, 'T', ' ') END`;
    return `left(${whole}, ${wanted.length}) ${operator} ${quoteText(wanted.replace("T", " "))}`;
  }
  if (kind === "time" && TIME.test(wanted)) return `left(${cell}, ${wanted.length}) ${operator} ${quoteText(wanted)}`;
  if (isDated && unquoted(wanted) === wanted && !/^(\d{4}-\d\d-\d\d |-?infinity$)/i.test(wanted)) {
    throw new UserError("usage", `To filter ${name}, write a date as 2026-11-27, or a time as 2026-11-27 08:00.`);
  }
  if (NUMBER.test(wanted) && (isOrder || mayHoldNumbers(column))) {
    return numberCondition(cell, operator, quoteText(wanted.replaceAll(",", "")));
  }
  if (isOrder && isNumeric(kind))
    throw new UserError("usage", `To filter ${name}, write a number as 1,200.5 or 1200.5.`);
  return `${cell} ${operator} ${quoteText(unquoted(wanted))}`;
}

function unquoted(text: string): string {
  return text.replace(/^"(.*)"$/s, "$1");
}

function numberCondition(cell: string, operator: string, number: string): string {
  const compared = (type: string): string => `TRY_CAST(${cell} AS ${type}) ${operator} TRY_CAST(${number} AS ${type})`;
  const exactly = `coalesce(${compared("DECIMAL(38, 18)")}, ${compared("HUGEINT")}, ${compared("DOUBLE")})`;
  const isTie = `TRY_CAST(${cell} AS DOUBLE) = TRY_CAST(${number} AS DOUBLE)`;
  return `CASE WHEN ${isTie} THEN ${exactly} ELSE ${compared("DOUBLE")} END`;
}
