import { isBuiltIn } from "../model/policy";
import type { Sql } from "../model/types";
import { isReserved } from "../sql/scopes/words";
import { codeTokens, isSymbol, isWord, type Token } from "../sql/tokens";
import { type Fix, type Location, UserError } from "../text/location";
import { MappedText } from "../text/mapped";
import { isWhole, kindOfType, NumberKinds } from "./number-kinds";
import { columnReferences } from "./references";
import type { RowsSql } from "./rows-sql";

/** A metric's quotients all count. A condition's count when they are compared with a fraction, as in `a / b > 0.02`. */
type Quotients = "all" | "beside a fraction";

/** These give back what they are given, but cannot restore a fraction that it has lost. */
const WRAPPERS = ["abs", "round", "coalesce", "cast"];

/** Whether an engine could cut short a quotient in SQL that a user wrote. */
export function mayCutQuotients(sql: Sql, { dialect }: RowsSql): boolean {
  return dialect.lossyDivision !== undefined && sql.source.text.includes("/") && !isBuiltIn(sql);
}

/**
 * Expands SQL so that no quotient loses its fraction unnoticed. Dividing one integer by another may be meant, so it
 * is refused until the SQL says which. Any other division that the engine would cut short is made exact.
 */
export function expandDividing(sql: Sql, rows: RowsSql, which: Quotients): MappedText {
  const expanded = rows.expand(sql);
  const division = rows.dialect.lossyDivision;
  if (!division || !mayCutQuotients(sql, rows)) return expanded;
  const tokens = codeTokens(expanded.text, rows.dialect.name);
  const kinds = new NumberKinds(tokens, columnReferences(expanded.text, rows), division);
  const starts = operandStarts(kinds);
  const parts: (MappedText | string)[] = [];
  let copied = 0;
  for (const [at, slash] of tokens.entries()) {
    const written = isSymbol(slash, "/") ? writtenSlash(slash, expanded, sql) : undefined;
    const end = written && kinds.operandEnd(at + 1);
    const start = written && dividendStart(at, starts, tokens);
    if (!written || start === undefined || end === undefined) continue;
    if (isFloored(end, kinds) || (which !== "all" && !isBesideFraction(start, end, kinds))) continue;
    const sides = [kinds.of(start, at), kinds.of(at + 1, end)];
    if (sides.every(isWhole)) {
      const whole = expanded.locate(tokens[start]?.start, tokens[end - 1]?.end);
      const message = `One integer is divided by another, and this engine drops the fraction: 1 / 3 is 0. Write * ${division.one} / to keep it, or put floor() around the division if that is meant.`;
      throw new UserError(
        message,
        written,
        written.end - written.start === 1 ? fixes(written, whole, division.one) : [],
      );
    }
    if (!sides.every((side) => isWhole(side) || division.alsoCuts.some((kind) => kind === side))) continue;
    parts.push(expanded.slice(copied, slash.start), ` * ${division.one} `);
    copied = slash.start;
  }
  return MappedText.join([...parts, expanded.slice(copied)]);
}

/** Where the SQL itself has this slash, or the macro that was given it. Undefined for one of a filter's or a macro's own. */
function writtenSlash({ start, end }: Token, expanded: MappedText, { source }: Sql): Location | undefined {
  const location = expanded.locate(start, end);
  const [from, to] = location ? [location.start, location.end].map((at) => source.offsetOf(location.file, at)) : [];
  return from !== undefined && source.text.slice(from, to).includes("/") ? location : undefined;
}

/** For each place where an operand ends, the start of the longest. */
function operandStarts(kinds: NumberKinds): Map<number, number> {
  const starts = new Map<number, number>();
  for (const start of kinds.tokens.all.keys()) {
    const end = kinds.operandEnd(start);
    if (end !== undefined && !starts.has(end)) starts.set(end, start);
  }
  return starts;
}

/** In `a + b * c / d`, what is divided starts at `b`. */
function dividendStart(
  slash: number,
  starts: ReadonlyMap<number, number>,
  tokens: readonly Token[],
): number | undefined {
  let start = starts.get(slash);
  while (start !== undefined && /^[*/%]$/.test(tokens[start - 1]?.text ?? "") && starts.has(start - 1)) {
    start = starts.get(start - 1);
  }
  return start;
}

/** Whether the next thing done to the quotient that ends here is a floor, or a cast to an integer. */
function isFloored(end: number, kinds: NumberKinds): boolean {
  const { tokens } = kinds;
  const { all } = tokens;
  const isToInteger = (at: number): boolean => isWhole(kindOfType(all[at + 1]?.text ?? ""));
  if (isSymbol(all[end], "/")) return isFloored(kinds.operandEnd(end + 1) ?? all.length, kinds);
  if (isWord(all[end], "as")) return isToInteger(end);
  if (!isSymbol(all[end], ")")) return false;
  const before = all[all.findIndex((_, at) => tokens.closerOf(at) === end) - 1];
  if (isWord(before, "floor", "trunc", "truncate")) return true;
  if (isCallName(before)) return false;
  return isSymbol(all[end + 1], "::") ? isToInteger(end + 1) : isFloored(end + 1, kinds);
}

/** Whether the quotient in this range of tokens is compared with a fraction, by itself or inside a wrapper. */
function isBesideFraction(start: number, end: number, kinds: NumberKinds): boolean {
  const { all } = kinds.tokens;
  if (isSymbol(all[start - 1], "(") && (/^[),]$/.test(all[end]?.text ?? "") || isWord(all[end], "as"))) {
    const isWrapped = isWord(all[start - 2], ...WRAPPERS);
    if (!isWrapped && (isCallName(all[start - 2]) || !isSymbol(all[end], ")"))) return false;
    const outer = start - (isWrapped ? 2 : 1);
    return isBesideFraction(outer, kinds.operandEnd(outer) ?? all.length, kinds);
  }
  const isFractionAt = (at: number): boolean => {
    const token = all[isSymbol(all[at], "-") ? at + 1 : at];
    return token?.kind === "number" && !Number.isInteger(Number(token.text));
  };
  const compares = (at: number): boolean => /^[<>=!]+$/.test(all[at]?.text ?? "");
  const next = isWord(all[end], "not") ? end + 1 : end;
  if (isWord(all[next], "between"))
    return isFractionAt(next + 1) || isFractionAt((kinds.operandEnd(next + 1) ?? next) + 1);
  return (compares(end) && isFractionAt(end + 1)) || (compares(start - 1) && isFractionAt(start - 2));
}

function isCallName(token: Token | undefined): boolean {
  return token?.kind === "word" && !isReserved(token);
}

function fixes(slash: Location, division: Location | undefined, one: string): Fix[] {
  const keep = { title: `Keep the fraction: * ${one} /`, edits: [{ location: slash, text: `* ${one} /` }] };
  if (!division) return [keep];
  const edits = [
    { location: { ...division, end: division.start }, text: "floor(" },
    { location: { ...division, start: division.end }, text: ")" },
  ];
  return [keep, { title: "Drop the fraction: floor()", edits }];
}
