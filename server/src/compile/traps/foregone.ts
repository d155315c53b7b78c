// Conditions whose answer is the same in every row.
import Big from "big.js";
import { parseNumber } from "../../language/model/values";
import { type Expression, hasPart, isConstant } from "../expressions/shape";
import type { SqlTree, Trap } from "../expressions/tree";

/** For each operator, where a value may stand for it to be true: below its bound, at it, or above it. */
const TRUE_AT: Readonly<Partial<Record<string, readonly number[]>>> = {
  ...{ "=": [0], "<>": [-1, 1] },
  ...{ "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] },
};
const PREFIX = /^'[a-z\d-]+%'$/i;
const DAY = /^'\d{4}-\d\d-\d\d'$/;

/** `x < 0 AND x > 100`, or `x <> 'a' OR x <> 'b'`, where the other word was meant. */
export const wrongJoint: Trap = (node, tree) => {
  const [left, right] = node.parts;
  const isAnd = /^(and|&&)$/.test(node.name);
  if (node.form !== "logic" || !(isAnd || /^(or|\|\|)$/.test(node.name)) || !left || !right) return undefined;
  const before = left.name === node.name ? (left.parts[1] ?? left) : left;
  const [a, b] = [boundTest(before, tree), boundTest(right, tree)];
  if (!a || !b || a.subject !== b.subject) return undefined;
  const isList = a.bounds.length + b.bounds.length > 2;
  const order = a.isEquality && b.isEquality ? Number(areApart(a, b)) : !isList && orderOf(a.bounds[0], b.bounds[0]);
  if (!order) return undefined;
  // With the bounds at 1 and -1, these five values are all that can differ.
  const answers = [-2, -1, 0, 1, 2].map((value) => [a.isTrue(value - order), b.isTrue(value + order)]);
  if (answers.some((pair) => pair.every((answer) => answer === isAnd))) return undefined;
  const message = isAnd ? "No value meets both of these." : "Every value meets one of these.";
  throw tree.error({ start: before.start, end: right.end }, `${message} Did you mean ${isAnd ? "OR" : "AND"}?`);
};

interface BoundTest {
  readonly subject: string;
  /** Several only for a list. */
  readonly bounds: readonly [string, ...string[]];
  readonly isEquality: boolean;
  /** Its bound is how a text starts. */
  readonly isPrefix: boolean;
  isTrue(distanceFromBound: number): boolean;
}

/** A value against constants that are written out. One from a variable may leave nothing between on some dates alone. */
function boundTest(node: Expression, tree: SqlTree): BoundTest | undefined {
  const [first] = node.parts;
  if (node.form === "group") return first && boundTest(first, tree);
  const isLiteral = (bound: Expression): boolean => {
    const literal = bound.name === "-" && bound.parts.length === 1 ? bound.parts[0] : bound;
    return literal?.form === "literal" && tree.isWritten(literal);
  };
  const isPrefix = /^i?like$/.test(node.name);
  const operator = isPrefix || node.name === "in" ? (node.isNegated ? "<>" : "=") : node.name;
  const places = node.form === "comparison" && TRUE_AT[operator];
  if (!places || !first) return undefined;
  const isMirrored = operator === node.name && isLiteral(first);
  const [subject, ...others] = isMirrored ? node.parts.toReversed() : node.parts;
  const [bound, ...more] = others.map((other) => tree.textOf(other));
  if (!subject || !bound || !others.every(isLiteral) || (isPrefix && !PREFIX.test(bound))) return undefined;
  // ANY(tags) and random() are not one value.
  const varies = ({ form, name, parts }: Expression): boolean =>
    form === "call" && (/^(any|some)$/.test(name) || parts.every(isConstant));
  if (isConstant(subject) || hasPart(subject, varies)) return undefined;
  return {
    subject: tree.textOf(subject),
    bounds: [bound, ...more],
    isEquality: /^(=|<>)$/.test(operator),
    isPrefix,
    isTrue: (distance) => places.includes(Math.sign(isMirrored ? -distance : distance)),
  };
}

/** Whether no value equals a bound of each. */
function areApart(a: BoundTest, b: BoundTest): boolean {
  if (a.isPrefix || b.isPrefix) {
    const [x = "", y = ""] = [a, b].map(({ bounds }) => bounds[0].slice(0, -2).toLowerCase());
    return a.isPrefix && b.isPrefix && !x.startsWith(y) && !y.startsWith(x);
  }
  return a.bounds.every((x) => b.bounds.every((y) => (orderOf(x, y) ?? Number(differ(x, y))) !== 0));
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
