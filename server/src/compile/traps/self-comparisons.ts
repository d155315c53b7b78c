// An engine takes a name from the outer row when a subquery's tables lack it. Each row is then compared with itself.
import { outlineOf } from "../../language/sql/scopes/read";
import { codeTokens, type Token, unquote } from "../../language/sql/tokens";
import { type Expression, hasPart } from "../expressions/shape";
import type { SqlTree, Trap } from "../expressions/tree";
import { columnOperand } from "../values";

const COMPARES = /^(=|<>|[<>]=?)$/;
const BEFORE_A_LIST = /^(in|any|some|==?|<>|!=|[<>]=?)$/;

/** `id = id`, or `lower(c.id) = lower(id)` where `id` is that column, and one of another table was meant. */
export const selfComparison: Trap = (node, tree) => {
  const [a, b] = node.parts;
  if (node.form !== "comparison" || !COMPARES.test(node.name) || !a || a.form !== b?.form) return undefined;
  const [left, right] = [namesIn(a, tree), namesIn(b, tree)];
  // Under `each`, one of the columns may well be the one that all are compared with.
  if (![...left, ...right].every((name) => tree.isWritten(name))) return undefined;
  const isAlike = left.length > 0 && left.every((name, at) => isSameColumn(name, right[at], tree));
  if (!isAlike || frameOf(a, left, tree) !== frameOf(b, right, tree)) return undefined;
  if (tree.textOf(a) === tree.textOf(b) && /^(=|<>)$/.test(node.name)) {
    const isAlone = hasOneRowInSight(node, tree);
    // On some engines, this is how NaN is found.
    if (mayBeNaN(a, tree) && (isAlone || node.name === "<>" || tree.kindOf(a) === "float")) return undefined;
    const message = "Both sides are the same column, whose type has no NaN. To find missing values, use not_null.";
    if (isAlone) throw tree.error(node, message);
  }
  const outer = [...left, ...right].find((name) => isBare(name, tree) && isOuter(name, tree));
  if (outer) refuseOuter(outer, tree);
  throw tree.error(node, "Both sides are the same column. Write each with the alias of its own table.");
};

/** `x IN (SELECT lower(x) FROM t)`, where `t` has no `x`. */
export const outerList: Trap = (node, tree) => {
  if (node.form !== "query") return undefined;
  const around = node.parent?.form === "call" ? node.parent.parent : node.parent;
  if (!BEFORE_A_LIST.test(node.lead) && node.parent?.form !== "comparison") return undefined;
  const compared = around?.parts.flatMap((side) => namesIn(side, tree)) ?? [];
  const isListed = (name: Expression): boolean =>
    isOuter(name, tree) && tree.referenceOf(name)?.reference.clause === "select";
  for (const output of node.parts.filter(({ lead }) => lead === "select" || lead === ",")) {
    const names = namesIn(output, tree);
    const slip = names.find((name) => isBare(name, tree) || compared.some((one) => isSameColumn(name, one, tree)));
    if (slip && names.every(isListed)) refuseOuter(slip, tree);
  }
  return undefined;
};

function refuseOuter(name: Expression, tree: SqlTree): never {
  const source = tree.referenceOf(name)?.reference.scope.relations[0]?.source;
  const table = source?.kind === "table" ? source.parts.at(-1) : undefined;
  const fault = `${tree.textOf(name)} is no column of ${table ? unquote(table) : "the subquery"}`;
  throw tree.error(name, `${fault}, so each row would be compared with itself. Name one of its columns.`);
}

/** The columns that decide a value. None if more does: a query, an argument, or a call such as `count(*)`. */
function namesIn(value: Expression, tree: SqlTree): Expression[] {
  const names = (node: Expression): Expression[] =>
    node.form !== "name" ? node.parts.flatMap(names) : node.lead === "as" ? [] : [node];
  const brings = (node: Expression): boolean =>
    node.form === "query" ||
    (node.form === "call" && names(node).length === 0) ||
    (node.form === "literal" && !tree.isWritten(node));
  return hasPart(value, brings) ? [] : names(value);
}

/** The SQL around some names. */
function frameOf({ start, end }: Expression, names: readonly Expression[], tree: SqlTree): string {
  const starts = [start, ...names.map((name) => name.end)];
  const gaps = starts.map((from, at) => tree.textOf({ start: from, end: names[at]?.start ?? end }));
  return codeTokens(gaps.join(" ? "), tree.dialect.name).map(spellingOf).join(" ");
}

function spellingOf(token: Token): string {
  return token.kind === "word" ? token.text.toLowerCase() : token.kind === "quoted" ? unquote(token) : token.text;
}

function isSameColumn(a: Expression, b: Expression | undefined, tree: SqlTree): boolean {
  if (!b) return false;
  const [x = [], y = []] = [a, b].map((name) => codeTokens(tree.textOf(name), tree.dialect.name).map(spellingOf));
  if (x.at(-1) !== y.at(-1) || (x.length > 1 && y.length > 1 && String(x) !== String(y))) return false;
  const [one, other] = [tree.referenceOf(a), tree.referenceOf(b)];
  if (x.length === y.length) return one?.relation === other?.relation;
  if (!one?.relation || one.relation !== other?.relation) return false;
  // Such a join merges two columns under the bare name.
  if (/\b(using|natural)\b/i.test(tree.expanded.text)) return false;
  // A lambda's parameter, or in HAVING an alias, may hide a column.
  return [one, other].every(({ reference: { scope, clause } }) => !scope.isOpen && clause !== "having");
}

function isBare(name: Expression, tree: SqlTree): boolean {
  return tree.referenceOf(name)?.reference.parts.length === 1;
}

/** Whether a name in a subquery that has tables is a column of the query around it. */
function isOuter(name: Expression, tree: SqlTree): boolean {
  const { relation, reference } = tree.referenceOf(name) ?? {};
  const relations = reference?.scope.relations ?? [];
  return relation !== undefined && relations.length > 0 && !relations.includes(relation);
}

function hasOneRowInSight({ start }: Expression, tree: SqlTree): boolean {
  const { scope } = outlineOf(tree.expanded.text, tree.dialect.name).references.find((one) => one.start >= start) ?? {};
  return scope?.relations.length === 1 && !scope.parent?.relations.some(({ source }) => source.kind !== "query");
}

/** A file's column of numerals has the type that its cells have today. */
function mayBeNaN(value: Expression, tree: SqlTree): boolean {
  const column = tree.columnOf(value);
  const kind = tree.kindOf(value);
  if (!column || kind === "float" || kind === "other") return /^(float|other|number|decimal)$/.test(kind);
  return column.mayBeCodes ?? tree.dialect.isNaN(columnOperand(column, tree.dialect)) !== undefined;
}
