import { nodesUnder, type Node } from "./tree";

const ORDERING_OPERATOR = /^COMPARE_((LESS|GREATER)THAN(OREQUALTO)?|(NOT_)?BETWEEN)$/;
const ORDERING_FUNCTION = /^(min|max|least|greatest|median|quantile(_disc)?|arg_?m(in|ax)|m(in|ax)_by)$/;

/** What a query does with columns, by name in lower case, whichever table they are of. */
export interface ColumnUses {
  /** With the names that qualify them. */
  readonly named: ReadonlySet<string>;
  /** Those whose meaning matters, as it does not where the query takes one as text. */
  readonly interpreted: ReadonlySet<string>;
  /** Those under `<`, BETWEEN, `max` and the like. */
  readonly ordered: ReadonlySet<string>;
}

const nameOf = (node: Node | undefined): string | undefined => node?.column_names?.at(-1)?.toLowerCase();
const isTextCast = (node: Node | undefined): boolean => node?.type_expr?.type_name === "VARCHAR";

export function columnUsesIn(tree: object): ColumnUses {
  const [named, interpreted, ordered] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const harmless = new Set<Node>();
  for (const [node, parent] of nodesUnder(tree)) {
    if (node.type === "CONJUNCTION_OR") for (const column of nullTestsOfText(node)) harmless.add(column);
    const orders = ORDERING_OPERATOR.test(String(parent?.type)) || ORDERING_FUNCTION.test(parent?.function_name ?? "");
    for (const name of [...(node.column_names ?? []), ...(node.using_columns ?? [])].map((any) => any.toLowerCase())) {
      named.add(name);
      if (!harmless.has(node) && !isTextCast(parent)) interpreted.add(name);
      if (orders) ordered.add(name);
    }
  }
  return { named, interpreted, ordered };
}

/** The first `c` in `c IS NULL OR ... CAST(c AS VARCHAR) ...`, which is how templates test text. */
function nullTestsOfText(or: Node): Node[] {
  const tested = or.children?.flatMap((test) => (test.type === "OPERATOR_IS_NULL" ? test.children! : [])) ?? [];
  if (tested.length === 0) return [];
  const cast = new Set(nodesUnder(or).flatMap(([node]) => (isTextCast(node) ? [nameOf(node.child)] : [])));
  return tested.filter((column) => cast.has(nameOf(column)));
}
