// `where: status != 'test'` means "all the others", but SQL leaves out the rows whose status is NULL too.
import { mapped, MappedText } from "../base/text/mapped";
import type { Dialect } from "../dialects";
import { statementTokens } from "../language/model/sql";
import type { Sql } from "../language/model/types";
import { TokenList } from "../language/sql/scopes/token-list";
import { isWord } from "../language/sql/tokens";

const EMPTY = String.raw`(''|0+(\.0*)?)`;
/** `<> ''` and `<> 0` ask for the rows that have a value, however they are spelt. */
const HAS_A_VALUE = new RegExp(
  String.raw`^((<>|!=) ${EMPTY}( |$)|not in \( ${EMPTY} \)|not (\( )?(\S+ \. )?\S+ = ${EMPTY}( \))?$)`,
  "i",
);

/** The condition of the rows that a `where` leaves out only because a negative test is NULL, if it has such a test. */
export function lostToNull(where: Sql | undefined, dialect: Dialect): Sql | undefined {
  if (!where) return undefined;
  const { source } = where;
  const tokens = new TokenList(statementTokens(source.text, dialect.name));
  const textOf = (from: number, to: number): MappedText =>
    source.slice(tokens.all[from]?.start ?? 0, tokens.all[to - 1]?.end);
  const parts: (MappedText | string)[] = [];
  let copied = 0;
  for (const [from, to] of negativeTests(tokens, 0, tokens.all.length)) {
    parts.push(from > copied ? textOf(copied, from) : "", mapped`coalesce(${textOf(from, to)}, TRUE)`);
    copied = to;
  }
  if (parts.length === 0) return undefined;
  const { length } = tokens.all;
  const lenient = MappedText.join([...parts, copied < length ? textOf(copied, length) : ""], " ");
  return { ...where, source: mapped`(${textOf(0, length)}) IS NULL AND (${lenient})` };
}

/** The stretches of a condition between its ANDs and ORs that negate. */
function negativeTests(tokens: TokenList, from: number, to: number): [from: number, to: number][] {
  const { all } = tokens;
  if (tokens.closerOf(from) === to - 1) return tokens.holdsQuery(from) ? [] : negativeTests(tokens, from + 1, to - 1);
  let [depth, isInBetween] = [0, false];
  const outer = tokens.findAll(from, to, (at) => {
    if (isWord(all[at], "case") || all[at]?.text === "[") depth++;
    else if (depth > 0 && (isWord(all[at], "end") || all[at]?.text === "]")) depth--;
    return depth === 0;
  });
  const joints = outer.filter((at) => {
    const isJoint = isWord(all[at], "or") || (isWord(all[at], "and") && !isInBetween);
    if (isWord(all[at], "between", "and")) isInBetween = isWord(all[at], "between");
    return isJoint;
  });
  if (joints.length > 0)
    return [from - 1, ...joints].flatMap((before, index) => negativeTests(tokens, before + 1, joints[index] ?? to));
  const wordsFrom = (at: number): string[] => all.slice(at, to).map(({ text }) => text);
  const negates = (at: number): boolean =>
    isWord(all[at], "not")
      ? !isWord(all[at - 1], "is") && !isWord(all[at + 1], "exists", "null")
      : /^(<>|!=?)$/.test(all[at]?.text ?? "");
  return outer.some((at) => negates(at) && !HAS_A_VALUE.test(wordsFrom(at).join(" "))) ? [[from, to]] : [];
}
