/** The parts that we read of what `json_serialize_sql` gives. */
export interface Node {
  readonly type?: unknown;
  readonly table_name?: string;
  readonly function?: Node;
  readonly function_name?: string;
  readonly column_names?: readonly string[];
  readonly using_columns?: readonly string[];
  readonly cte_map?: { readonly map: readonly { readonly key: string }[] };
  readonly child?: Node;
  readonly children?: readonly Node[];
  readonly type_expr?: { readonly type_name?: string };
  readonly query_location?: number;
}

/** Every node under `root`, parents first, each with the nearest one above it that has a type. */
export function nodesUnder(root: object): [node: Node, parent: Node | undefined][] {
  const found: [Node, Node | undefined][] = [[root, undefined]];
  for (const [node, parent] of found) {
    for (const child of Object.values(node) as unknown[]) {
      if (typeof child === "object" && child !== null)
        found.push([child, typeof node.type === "string" ? node : parent]);
    }
  }
  return found;
}
