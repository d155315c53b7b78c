import { cached } from "../base/text/groups";
import type { Expression } from "../compile/expressions/shape";
import type { SqlTree } from "../compile/expressions/tree";
import { columnIn } from "../compile/references";
import type { Column, Table } from "../language/sql/catalog";

/** Where some SQL names each of a table's columns. */
export function mentionsIn(tree: SqlTree, table: Table): Map<Column, Expression[]> {
  const mentioned = new Map<Column, Expression[]>();
  for (const node of tree.nodes) {
    const reference = tree.referenceOf(node);
    const column = reference && columnIn(table, reference);
    if (column) cached(mentioned, column, () => []).push(node);
  }
  return mentioned;
}
