import { groupBy } from "../../base/text/groups";
import { nodesUnder, type Node } from "./tree";

/** A rule's condition on a file is wrapped in a CASE that starts with a call of this. */
export const ROW_TEST = "dq_needs_odd_cell";

const ORDERING_OPERATOR = /^COMPARE_((LESS|GREATER)THAN(OREQUALTO)?|(NOT_)?BETWEEN)$/;
const EQUALITY = /^COMPARE_((NOT)?EQUAL|(NOT_)?IN|(NOT_)?DISTINCT_FROM)$/;
const ORDERING_FUNCTION =
  /^(min|max|least|greatest|median|quantile(_disc)?|arg_?m(in|ax)|m(in|ax)_by|list_(min|max|sort))$/;
const COMPUTING_FUNCTION =
  /^([-+*/%^]|\/\/|\*\*|sum|avg|mean|product|stddev\w*|var(iance|_\w+)|corr|covar_\w+|quantile_cont|abs|round|floor|ceil(ing)?|trunc|sign|sqrt|pow(er)?|exp|ln|log\d*|mod|isfinite|isnan|isinf|date_?(part|trunc|diff|sub|add)|year|quarter|month|week|day|dayof\w+|isodow|hour|minute|second|epoch\w*|age|strftime|last_day|bool_(and|or))$/;
const PASSING_FUNCTION = /^(nullif|ifnull|lag|lead|first(_value)?|last(_value)?|any_value|row|list)$/;
/** With only constants beside it, a column is still that column under these. */
const CLEANING_FUNCTION = /^(nullif|[lr]?trim)$/;
const EXTRACTION = /^((ARRAY|STRUCT)_EXTRACT|(array|list|struct)_extract|->>|json_extract_string)$/;

export type Role =
  /** `CAST(c AS STRING)`, as the templates that test text write it. */
  | "written"
  /** Any other cast to text. */
  | "text"
  /** `c IS NULL` or `count(c)`. */
  | "presence"
  /** Under `<`, BETWEEN, `max` and the like. */
  | "ordered"
  /** The same, as text with a collation, which is how templates order a column of text. */
  | "ordered text"
  /** In ORDER BY. */
  | "sorted"
  /** In ORDER BY as `2` or `ALL`, so that there is no name to replace. */
  | "sorted by place"
  /** Computed with, taken as a condition, or compared with a constant that is not text. */
  | "value"
  | "other";

const NEEDING_VALUES: readonly Role[] = ["ordered", "sorted", "value"];

/** In UTF-8 bytes. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

type Parents = ReadonlyMap<Node, Node | undefined>;

/** Which column is meant, whichever table it is of. Names are in lower case. */
interface Source {
  /** For an alias of a bare column, that column's. */
  readonly name: string;
  /** Set for `ORDER BY 2`, and for a name from a list, as in `FROM t x(a, b)`. With no `at`, it is every column. */
  readonly place?: { readonly table: string; readonly at: number | undefined } | undefined;
}

/** One mention of a column. */
export interface ColumnUse extends Span, Source {
  /** Its qualifiers, then the name that it goes by here, in lower case. */
  readonly path: readonly string[];
  readonly role: Role;
  /** The text constant that it is ordered against. */
  readonly bound?: string | undefined;
  /** The call of `ROW_TEST` for the condition that it is in. */
  readonly rowTest?: Span | undefined;
  /** Its expression asks only whether the column is NULL. */
  readonly isAlone?: boolean;
  /** The text constants that its expression tests the column for. */
  readonly wordsNamed: readonly string[];
  /** Set when a part of it is put in order, as `c['v']` or `c.list[1]`. */
  readonly field?: Field | undefined;
}

type Field = Pick<ColumnUse, "start" | "end" | "role" | "bound">;

export interface ColumnUses {
  /** In lower case, with the names that qualify them. */
  readonly named: ReadonlySet<string>;
  readonly uses: readonly ColumnUse[];
  readonly rowTests: readonly Span[];
  /** In lower case. */
  readonly aliases: ReadonlySet<string>;
  /** It gives `*`, and more columns in a table would change nothing but that. */
  readonly showsWholeRows: boolean;
}

const spanOf = ({ query_location: start = 0, query_location_length: length = 0 }: Node): Span => ({
  start,
  end: start + length,
});
const nameOf = (node: Node): string | undefined =>
  node.type === "COLUMN_REF" ? node.column_names?.at(-1)?.toLowerCase() : undefined;
const isTextCast = (node: Node | undefined): boolean =>
  /^(varchar|text|string)$/i.test(node?.type_expr?.type_name ?? "");
const rowTestIn = (node: Node): Node | undefined =>
  node.case_checks?.find(({ when_expr }) => when_expr.function_name === ROW_TEST)?.when_expr;
const operandsOf = (node: Node): Node[] =>
  [node.left, node.right, node.lower, node.upper, ...(node.children ?? [])].flatMap((each) => each ?? []);
const argumentsOf = (call: Node): readonly Node[] =>
  call.arguments?.map(({ expression }) => expression) ?? call.children ?? [];
const textsIn = (node: Node | undefined): string[] =>
  node ? operandsOf(node).flatMap((operand) => textIn(operand) ?? []) : [];
const textIn = (node: Node | undefined): string | undefined =>
  node?.literal?.kind === "STRING"
    ? node.literal.text
    : node?.type === "COLLATE" || isTextCast(node)
      ? textIn(node?.child)
      : undefined;

export function columnUsesIn(tree: object): ColumnUses {
  const parents = new Map(nodesUnder(tree));
  const nodes = [...parents.keys()];
  const sources = aliasSources(parents);
  const rowTests = new Map<Node | undefined, Span>();
  // A rule's condition, or else one item or clause of a SELECT. Rules that share a scan share none.
  const expressions = new Map<Node | undefined, Node>();
  for (const [node, parent] of parents) {
    const test = rowTestIn(node);
    if (test) rowTests.set(node, spanOf(test));
    expressions.set(node, (!test && parent?.type !== "SELECT_NODE" && expressions.get(parent)) || node);
  }

  const uses = [...groupBy(nodes.filter(nameOf), (node) => expressions.get(node))].flatMap(([expression, columns]) => {
    const mentions = columns.map((node) => mentionOf(node, parents, sources));
    return [...groupBy(mentions, ({ name }) => name).values()].flatMap((same) => {
      const isAlone = same.every(({ role }) => role === "presence");
      const wordsNamed = same.flatMap(({ wordsNamed }) => wordsNamed);
      return same.map((use) => ({ ...use, isAlone, wordsNamed, rowTest: rowTests.get(expression) }));
    });
  });
  const sortedByPlace = nodes
    .flatMap((node) => placesSorted(node).flatMap((at) => columnsAt(node, at)))
    .map((column) => sources.get(column.name) ?? column)
    .map((column): ColumnUse => ({ ...column, role: "sorted by place", start: 0, end: 0, path: [], wordsNamed: [] }));

  const lowered = (names: (node: Node) => readonly string[]): Set<string> =>
    new Set(nodes.flatMap(names).map((name) => name.toLowerCase()));
  return {
    named: lowered((node) => [...(node.column_names ?? []), ...(node.using_columns ?? [])]),
    uses: [...uses, ...sortedByPlace],
    rowTests: [...rowTests.values()],
    aliases: lowered((node) => (node.alias && node.class ? [node.alias] : [])),
    showsWholeRows: nodes.some(({ type }) => type === "STAR") && !nodes.some(dependsOnEveryColumn),
  };
}

function mentionOf(node: Node, parents: Parents, sources: ReadonlyMap<string, Source>): ColumnUse {
  const name = nameOf(node) ?? "";
  const whole = cleaned(node, parents);
  const operand = NEEDING_VALUES.includes(roleOf(whole, parents)[0]) ? whole : node;
  const [role, user] = roleOf(operand, parents);
  const constants = textsIn(user);
  const path = [...(node.column_names?.slice(0, -1) ?? []), name].map((step) => step.toLowerCase());
  const wordsNamed = EQUALITY.test(String(user?.type)) ? constants : [];
  const field = orderedField(node, parents);
  return { ...spanOf(operand), name, ...sources.get(name), path, role, bound: constants[0], wordsNamed, field };
}

function orderedField(column: Node, parents: Parents): Field | undefined {
  const field = extracted(column, parents);
  const [role, user] = roleOf(field, parents);
  if (field === column || (role !== "ordered" && role !== "sorted")) return undefined;
  // DuckDB places `c[1]` at its bracket.
  const start = Math.min(...nodesUnder(field).map(([node]) => node.query_location ?? Infinity));
  return { start, end: spanOf(field).end, role, bound: textsIn(user)[0] };
}

/** The column with the steps that lead into it by constants. */
function extracted(node: Node, parents: Parents): Node {
  const step = parents.get(node);
  if (!step || !EXTRACTION.test(step.function_name?.toLowerCase() ?? String(step.type))) return node;
  const [whole, ...keys] = argumentsOf(step);
  return whole === node && keys.every(({ literal }) => literal) ? extracted(step, parents) : node;
}

/** The bare columns behind aliases, by the alias in lower case. */
function aliasSources(parents: Parents): Map<string, Source> {
  const sources = new Map<string, Source>();
  for (const node of parents.keys()) {
    const name = nameOf(node);
    const alias = (name === undefined ? node : cleaned(node, parents)).alias?.toLowerCase();
    if (alias && name) sources.set(alias, { name });
    else if (alias) sources.delete(alias);
  }
  for (const node of parents.keys()) {
    for (const [at, alias] of (node.column_name_alias ?? node.aliases ?? []).entries())
      for (const { name, place } of columnsAt(node, at))
        sources.set(alias.toLowerCase(), { name: name || alias.toLowerCase(), place });
  }
  return sources;
}

/** The bare column that a table or a query has at this place, or with no place all of them. */
function columnsAt(source: Node, at: number | undefined): Source[] {
  if (source.table_name) return [{ name: "", place: { table: source.table_name.toLowerCase(), at } }];
  const { select_list: items = [], from_table: from } =
    nodesUnder(source).find(([each]) => each.select_list)?.[0] ?? {};
  if (items[0]?.type === "STAR") return from && from.type !== "JOIN" ? columnsAt(from, at) : [];
  const names = (at === undefined ? items : items.slice(at, at + 1)).flatMap((item) => nameOf(item) ?? []);
  return names.map((name) => ({ name }));
}

/** From 0. `ORDER BY ALL` has no place. */
function placesSorted({ modifiers = [] }: Node): (number | undefined)[] {
  return modifiers
    .flatMap(({ orders = [] }) => orders)
    .flatMap(({ expression: { type, literal, index } }) => {
      const place = index ?? (literal?.kind === "INTEGER" ? Number(literal.text) : undefined);
      return type === "STAR" ? [undefined] : place === undefined ? [] : [place - 1];
    });
}

/** The column with the calls that clean it, as `nullif(trim(c), 'n/a')`. */
function cleaned(node: Node, parents: Parents): Node {
  const call = parents.get(node);
  if (!call || !CLEANING_FUNCTION.test(call.function_name?.toLowerCase() ?? "")) return node;
  return argumentsOf(call).every((each) => each === node || textIn(each) !== undefined) ? cleaned(call, parents) : node;
}

/** With the node that uses the column so. */
function roleOf(column: Node, parents: Parents): [Role, Node | undefined] {
  let user = parents.get(column);
  if (user?.type === "OPERATOR_IS_NULL" || user?.type === "OPERATOR_IS_NOT_NULL") return ["presence", user];
  if (user?.function_name === "count" && !user.distinct) return ["presence", user];
  if (user && isTextCast(user)) {
    if (user.type_expr?.type_name?.toLowerCase() === "string") return ["written", user];
    const collation = parents.get(user);
    const comparison = collation?.type === "COLLATE" ? parents.get(collation) : undefined;
    if (ORDERING_OPERATOR.test(String(comparison?.type))) return ["ordered text", comparison];
    const test = comparison ?? collation;
    return ["text", EQUALITY.test(String(test?.type)) ? test : user];
  }
  if (user && takesAsCondition(user, column)) return ["value", user];
  for (let inner = column; user && passesOn(user, inner); [inner, user] = [user, parents.get(user)]) {
    // `coalesce(c, 0)` makes a number of the column.
    if (user.type === "OPERATOR_COALESCE" && operandsOf(user).some(isTypedConstant)) return ["value", user];
  }
  const [type, name] = [String(user?.comparison_type ?? user?.type), user?.function_name?.toLowerCase() ?? ""];
  if (ORDERING_OPERATOR.test(type) || ORDERING_FUNCTION.test(name)) return ["ordered", user];
  if (/^(ORDER_DEFAULT|ASCENDING|DESCENDING)$/.test(type)) return ["sorted", user];
  const isComputed =
    COMPUTING_FUNCTION.test(name) ||
    (user !== undefined && EQUALITY.test(type) && operandsOf(user).some(isTypedConstant));
  return [isComputed ? "value" : "other", user];
}

/** DuckDB parses `c IS FALSE` as a cast. It would also cast `yes`, which among `true` and `false` is an odd cell. */
function takesAsCondition(node: Node, operand: Node): boolean {
  if (/^bool(ean)?$/i.test(node.type_expr?.type_name ?? "")) return !node.try_cast;
  const conditions = [node.where_clause, node.filter, ...(node.case_checks ?? []).map(({ when_expr }) => when_expr)];
  if (rowTestIn(node)) conditions.push(node.else_expr);
  return /^(OPERATOR_NOT|CONJUNCTION_\w+)$/.test(String(node.type)) || conditions.includes(operand);
}

/** The node may give this operand as its own result, so what is done with the one is done with the other. */
function passesOn(node: Node, operand: Node): boolean {
  if (node.case_checks) return node.case_checks.every(({ when_expr }) => when_expr !== operand);
  return node.type === "OPERATOR_COALESCE" || PASSING_FUNCTION.test(node.function_name ?? "");
}

function isTypedConstant(node: Node): boolean {
  const literal = node.literal ?? node.child?.literal;
  return literal !== undefined && !literal.kind.includes("NULL") && textIn(node) === undefined;
}

function dependsOnEveryColumn(node: Node): boolean {
  const isGrouped =
    node.aggregate_handling === "FORCE_AGGREGATES" || node.modifiers?.some(({ type }) => type === "DISTINCT_MODIFIER");
  if (isGrouped && node.select_list?.some(({ type }) => type === "STAR")) return true;
  if (node.type === "STAR")
    return node.columns === true || Boolean(node.replace_list?.length || node.rename_list?.length);
  return /^(SET_OPERATION_NODE|RECURSIVE_CTE_NODE|PIVOT)$/.test(String(node.type)) || node.ref_type === "NATURAL";
}
