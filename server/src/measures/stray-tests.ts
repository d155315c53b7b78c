// Which cells of a column some SQL would misread, by what it does with them.
import { isDated, isNumber } from "../compile/expressions/kinds";
import { type Expression, isArithmetic, isByOrder, peersOf, valuesOf } from "../compile/expressions/shape";
import type { SqlTree } from "../compile/expressions/tree";
import { strayNumber } from "../compile/values";
import type { Dialect, LooseTypes } from "../dialects";
import { type Column, isTemporal, type Table } from "../language/sql/catalog";

export interface StrayTest {
  /** What the cell should be, as in "is not a number". */
  readonly wanted: string;
  /** True in the rows where it is not. */
  readonly test: string;
}

/** All that one piece of SQL does with one column. */
export interface Mentions {
  readonly table: Table;
  readonly column: Column;
  readonly nodes: readonly Expression[];
  readonly tree: SqlTree;
  /** Whether any mention counts, or only one that computes with the value. */
  readonly use: "names" | "computes";
}

const TAKES_A_NUMBER = /^(sum|total|avg|abs|round|i?if)$/;
const TAKES_A_TIME = /^(date|datetime|julianday|unixepoch|strftime)$/;
const FINDS_STRAYS = /^(is_?nan|is_?finite|typeof)$/;

/** Whether the SQL looks for strays itself, and so is taken at its word. */
export function testsForStrays({ nodes, tree }: Mentions): boolean {
  return nodes.some((node) => {
    const call = node.parent && FINDS_STRAYS.test(node.parent.name) ? [node.parent] : [];
    return [...call, ...peersOf(node).filter(({ name }) => name === "'nan'")].some((one) => tree.isWritten(one));
  });
}

/** NaN, or text, in a numeric column. */
export function numberTests({ column, nodes, tree, use }: Mentions): StrayTest[] {
  const test = strayNumber(column, tree.dialect);
  return test && (use === "names" || nodes.some(computes)) ? [{ wanted: "a number", test }] : [];
}

/** What a test for NULL takes for a value: NaN, or the text that an import leaves for an empty cell of any type. */
export function missingTest(column: Column, dialect: Dialect): StrayTest | undefined {
  const test = strayNumber(column, dialect);
  if (test) return { wanted: "a number", test };
  const wanted = isTemporal(column.kind) ? "a date" : column.kind === "boolean" && "0 or 1";
  return wanted && dialect.looseTypes ? { wanted, test: `+${dialect.quoteName(column.name)} = ''` } : undefined;
}

/** For a column that the SQL only tests for NULL, or counts. */
export function missingTests({ column, nodes, tree }: Mentions): StrayTest[] {
  const isNullTest = ({ parent, lead }: Expression): boolean =>
    (parent?.name === "is" && (parent.parts[1]?.name ?? "null") === "null") ||
    (parent?.name === "count" && lead === "(" && !/^count\s*\(\s*distinct/i.test(tree.textOf(parent)));
  const isOnlyCounted = nodes.every((node) => isNullTest(node) && node.parent && tree.placeOf(node.parent));
  const found = isOnlyCounted && missingTest(column, tree.dialect);
  return found ? [found] : [];
}

/** Words where the SQL wants a number, a truth or a time. */
export function looseTests(mentions: Mentions): StrayTest[] {
  const { column, nodes, tree } = mentions;
  const loose = tree.dialect.looseTypes;
  const values = nodes.map((node) => outermost(node, tree)).filter(({ parent }) => !parent || tree.isWritten(parent));
  const isMatched = nodes.some(({ parent }) => /^(like|glob|regexp)$/.test(parent?.name ?? ""));
  if (!loose || !nodes[0] || isMatched) return [];
  const [kind, sql] = [tree.kindOf(nodes[0]), tree.dialect.quoteName(column.name)];
  const peers = values.flatMap(peersOf);
  const strings = peers.filter(({ form, name }) => form === "literal" && name.startsWith("'"));
  const isTakenForNumber = values.some((value) => isUsedAsNumber(value, tree));
  if (kind === "boolean") {
    const isTakenForTruth = isTakenForNumber || peers.some((peer) => isNumber(tree.kindOf(peer)));
    if (isTakenForTruth) return strings.length > 0 ? [] : [{ wanted: "0 or 1", test: loose.isText(sql) }];
    const isSpelled =
      strings.some(({ name }) => /^'[a-z]+'$/.test(name)) && !strings.some(({ name }) => /\d/.test(name));
    return isSpelled ? [{ wanted: "text", test: loose.isNumber(sql) }] : [];
  }
  if (kind === "text" && isTakenForNumber && strings.length === 0)
    return [{ wanted: "a number", test: loose.isWord(sql) }];
  const tests = kind === "text" || isDated(kind) ? values.flatMap((value) => timeTests(value, mentions, loose)) : [];
  // As in `day = '' OR day > ...`.
  const known = strings.filter((one) => tree.kindOf(one) === "text" && !isByOrder(one.parent));
  const isOther = known.length > 0 ? `NOT IN (${known.map((one) => tree.textOf(one)).join(", ")})` : "IS NOT NULL";
  const test = `(${sql} ${isOther} AND (${[...new Set(tests)].join(" OR ")}))`;
  return tests.length > 0 ? [{ wanted: "a date", test }] : [];
}

/** Two columns of dates may both hold numbers, which are in order too. */
function timeTests(value: Expression, { table, column, tree, use }: Mentions, loose: LooseTypes): string[] {
  const [sql, isDeclared] = [tree.dialect.quoteName(column.name), isTemporal(column.kind)];
  if (isDeclared && use === "computes" && TAKES_A_TIME.test(value.parent?.name ?? ""))
    return [`${loose.isText(sql)} AND NOT ${loose.isTime(sql)}`];
  const isOrdered = isByOrder(value.parent);
  if (!isOrdered && !(isDeclared && use === "names")) return [];
  return peersOf(value).flatMap((peer) => {
    const [kind, other] = [tree.kindOf(peer), tree.columnOf(peer)];
    if (isDated(kind) && !tree.isStored(peer)) return `NOT ${(kind === "date" ? loose.hasDay : loose.isTime)(sql)}`;
    if (!isOrdered || !(isDated(kind) || (isDeclared && kind === "text" && peer.name !== "''"))) return [];
    const both = other && table.columns.includes(other) ? [sql, tree.dialect.quoteName(other.name)] : [sql];
    return `(${both.map(loose.isText).join(" OR ")}) AND NOT ${loose.isTime(sql)}`;
  });
}

/** The largest expression that the SQL itself has, and whose value this one can be. */
function outermost(node: Expression, tree: SqlTree): Expression {
  const { parent } = node;
  const isHandedOn = parent && valuesOf(parent).includes(node) && (!parent.parent || tree.isWritten(parent));
  return isHandedOn ? outermost(parent, tree) : node;
}

/** A truth is a number too. */
function isUsedAsNumber(value: Expression, tree: SqlTree): boolean {
  const { parent, lead } = value;
  if (!parent) return value.form === "group";
  const wantsNumber = (peer: Expression): boolean =>
    tree.kindOf(peer) === "boolean" ? !tree.columnOf(peer) : isByOrder(parent) && isNumber(tree.kindOf(peer));
  if (peersOf(value).length > 0) return peersOf(value).some(wantsNumber);
  if (parent.form === "cast") return isNumber(tree.kindOf(parent)) || parent.name.startsWith("bool");
  if (parent.form === "call") return TAKES_A_NUMBER.test(parent.name) && lead === "(";
  return (
    isArithmetic(parent) ||
    parent.form === "logic" ||
    (parent.form !== "comparison" && parent.form !== "operator" && /^(where|on|having|when)$/.test(lead))
  );
}

/** Counting distinct values, or asking whether one equals another, is right for a stray too. */
function computes({ parent, lead }: Expression): boolean {
  if (!parent) return false;
  if (parent.form === "group") return computes(parent);
  if (parent.form === "call") return parent.name !== "count";
  if (parent.form === "comparison") return isByOrder(parent);
  return isArithmetic(parent) || parent.form === "cast" || /^(then|else|order)$/.test(lead);
}
