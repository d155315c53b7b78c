// In `x IN (SELECT c FROM t)`, an engine takes c from the outer row when t has none, and then finds every row in the list.
import { UserError } from "../base/errors";
import type { Rule, Sql, TableName } from "../language/model/types";
import { outlineOf } from "../language/sql/scopes/read";
import { unquote } from "../language/sql/tokens";
import { resolverOf } from "./references";
import type { RowsSql } from "./rows-sql";

const LISTED_COLUMN = /(\b(?:in|any|all)\s*\(\s*select\s+(?:distinct\s+)?)(?:[^\s,()]+|"[^"]+")\s+from\b/gi;

function listingSql({ measure, where, dataset }: Rule): Sql[] {
  return [dataset.where, where, ...(measure?.sql ?? [])].flatMap((sql) =>
    sql && sql.source.text.search(LISTED_COLUMN) >= 0 ? sql : [],
  );
}

/** The tables whose columns `checkListedColumns` must know. */
export function listingTablesOf(rule: Rule): TableName[] {
  const { location, dataset } = rule;
  return listingSql(rule)
    .flatMap(({ source }) => outlineOf(source.text, dataset.dialect).scopes.flatMap(({ relations }) => relations))
    .flatMap(({ source }) =>
      source.kind === "table"
        ? { parts: source.parts.map((part) => ({ text: unquote(part), location })), location }
        : [],
    );
}

export function checkListedColumns(rule: Rule, rows: RowsSql): void {
  for (const written of listingSql(rule)) {
    const sql = rows.expandUnfiltered(written);
    const starts = [...sql.text.matchAll(LISTED_COLUMN)].map(({ index, 1: before = "" }) => index + before.length);
    const resolver = resolverOf(rows);
    for (const reference of outlineOf(sql.text, rows.dialect.name).references) {
      const { start, end, parts, scope } = reference;
      if (!starts.includes(start) || parts.length > 1 || scope.isOpen) continue;
      const { relation } = resolver.resolve(reference) ?? {};
      const isKnown = scope.relations.every(
        (each) => resolver.columnsOf(each).isComplete && !resolver.tableOf(each)?.typeless,
      );
      if (!relation || !isKnown || scope.relations.includes(relation)) continue;
      const inner = scope.relations.map((each) => resolver.tableOf(each)?.name ?? "the subquery")[0];
      const message = `${sql.text.slice(start, end)} is no column of ${inner}, so each row would be compared with itself. Name one of its columns.`;
      throw new UserError("invalid", message, sql.locate(start, end));
    }
  }
}
