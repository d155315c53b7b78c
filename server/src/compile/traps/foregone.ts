// Conditions whose answer is the same in every row.
import Big from "big.js";
import { parseNumber } from "../../language/model/values";
import { outlineOf } from "../../language/sql/scopes/read";
import { unquote } from "../../language/sql/tokens";
import type { Expression } from "../expressions/shape";
import type { SqlTree, Trap } from "../expressions/tree";

/** For each operator, where a value may stand for it to be true: below its bound, at it, or above it. */
const TRUE_AT: Readonly<Partial<Record<string, readonly number[]>>> = {
  ...{ "=": [0], "<>": [-1, 1] },
  ...{ "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] },
};
const DAY = /^'\d{4}-\d\d-\d\d'$/;

/** `x < 0 AND x > 100`, or `x <> 'a' OR x <> 'b'`, where the other word was meant. */
export const wrongJoint: Trap = (node, tree) => {
  const [left, right] = node.parts;
  if (node.form !== "logic" || !/^(and|or)$/.test(node.name) || !left || !right) return undefined;
  const before = left.name === node.name ? (left.parts[1] ?? left) : left;
  const [a, b] = [boundTest(before, tree), boundTest(right, tree)];
  if (!a || !b || a.subject !== b.subject) return undefined;
  const order = orderOf(a.bound, b.bound) ?? (a.isEquality && b.isEquality && differ(a.bound, b.bound) ? 1 : 0);
  if (order === 0) return undefined;
  // With the bounds at 1 and -1, these five values are all that can differ.
  const answers = [-2, -1, 0, 1, 2].map((value) => [a.isTrue(value - order), b.isTrue(value + order)]);
  const isAnd = node.name === "and";
  if (answers.some((pair) => pair.every((answer) => answer === isAnd))) return undefined;
  const message = isAnd ? "No value meets both of these." : "Every value meets one of these.";
  throw tree.error({ start: before.start, end: right.end }, `${message} Did you mean ${isAnd ? "OR" : "AND"}?`);
};

/** `id = id`, or `c.id = id` in a query on `c`, where a column of another table was meant. */
export const selfComparison: Trap = (node, tree) => {
  const [a, b] = node.parts;
  if (node.form !== "comparison" || !TRUE_AT[node.name] || a?.form !== "name" || b?.form !== "name") return undefined;
  // On some engines, this is how NaN is found.
  if (tree.kindOf(a) === "float" || (node.name === "<>" && tree.kindOf(a) === "other")) return undefined;
  if (tree.textOf(a) !== tree.textOf(b) && !isOwnColumn(a, b, tree) && !isOwnColumn(b, a, tree)) return undefined;
  throw tree.error(node, "Both sides are the same column. Write each with the alias of its own table.");
};

interface BoundTest {
  readonly subject: string;
  readonly bound: string;
  readonly isEquality: boolean;
  isTrue(distanceFromBound: number): boolean;
}

/** A column against a constant that is written out. One from a variable may leave nothing between on some dates alone. */
function boundTest(node: Expression, tree: SqlTree): BoundTest | undefined {
  const [subject, bound] = node.parts;
  if (node.form === "group") return subject && boundTest(subject, tree);
  const places = node.form === "comparison" && TRUE_AT[node.name];
  const literal = bound?.name === "-" && bound.parts.length === 1 ? bound.parts[0] : bound;
  if (!places || subject?.form !== "name" || !bound || literal?.form !== "literal" || !tree.isWritten(literal))
    return undefined;
  return {
    subject: tree.textOf(subject),
    bound: tree.textOf(bound),
    isEquality: /^(=|<>)$/.test(node.name),
    isTrue: (distance) => places.includes(Math.sign(distance)),
  };
}

/** Undefined for text, whose order is the column's collation. */
function orderOf(a: string, b: string): number | undefined {
  const [x, y] = [parseNumber(a), parseNumber(b)];
  if (x && y) return new Big(x).cmp(y);
  return DAY.test(a) && DAY.test(b) ? a.localeCompare(b) : undefined;
}

/** Whether two texts differ under any collation. */
function differ(a: string, b: string): boolean {
  const [x = "", y = ""] = [a, b].map((text) => text.replace(/ *'$/, ""));
  return [x, y].every((text) => text.startsWith("'")) && x.localeCompare(y, "en", { sensitivity: "base" }) !== 0;
}

/** A bare name is looked for in the nearest query first, so beside `c.id` in a query on `c`, `id` is that column. */
function isOwnColumn(qualified: Expression, bare: Expression, tree: SqlTree): boolean {
  if (!tree.textOf(qualified).endsWith(`.${tree.textOf(bare)}`)) return false;
  const { references } = outlineOf(tree.expanded.text, tree.dialect.name);
  const { parts, scope, clause } = references.find(({ start }) => start === qualified.start) ?? {};
  const [qualifier] = parts ?? [];
  if (!qualifier || !scope || scope.isOpen || (clause !== "where" && clause !== "on")) return false;
  return scope.relations.some(({ alias, source }) => {
    const name = alias ?? (source.kind === "table" ? source.parts.at(-1) : undefined);
    return name !== undefined && unquote(name) === unquote(qualifier);
  });
}
