import { LIMITS } from "../../../base/limits";
import type { DialectName } from "../../../dialects";
import { codeTokens, isSymbol, isWord, type Token } from "../tokens";
import { isNameToken, isReserved } from "./words";

/** A macro's operands are SQL too, so `${name(a, b)}` is read as the variable `${name` and then `(a, b)`. */
export function flatTokens(text: string, dialect: DialectName | undefined, offset = 0, depth = 0): Token[] {
  const tokens: Token[] = [];
  for (const found of codeTokens(text, dialect)) {
    const token = offset === 0 ? found : { ...found, start: found.start + offset, end: found.end + offset };
    const { kind, start } = token;
    const open = kind === "variable" && depth < LIMITS.templateDepth ? token.text.indexOf("(") : -1;
    tokens.push(open < 0 ? token : { kind, text: token.text.slice(0, open), start, end: start + open });
    if (open < 0) continue;
    const operands = token.text.slice(open, token.unclosed ? undefined : -1);
    for (const inner of flatTokens(operands, dialect, start + open, depth + 1)) tokens.push(inner);
  }
  return tokens;
}

/** The word that has a query pair columns by their names, as in NATURAL JOIN and UNION BY NAME. */
export function pairingByName(tokens: readonly Token[]): Token | undefined {
  return tokens.find(
    (token, index) =>
      isWord(token, "natural") ||
      (isWord(token, "name") &&
        isWord(tokens[index - 1], "by") &&
        !isWord(tokens[index - 2], "order", "group", "partition")),
  );
}

/** Tokens with their parentheses paired, and the small questions that the readers of a query ask of them. */
export class TokenList {
  private readonly closers = new Map<number, number>();

  constructor(readonly all: readonly Token[]) {
    const open: number[] = [];
    all.forEach((token, index) => {
      if (isSymbol(token, "(")) open.push(index);
      else if (isSymbol(token, ")") && open.length > 0) this.closers.set(open.pop()!, index);
    });
    // An unclosed subquery runs to the end. Any other, as in `count(a. FROM t`, must not hide the clauses after it.
    for (const index of open) if (this.startsQuery(index + 1)) this.closers.set(index, all.length);
  }

  /** The index of the `)` for the `(` at this index. */
  closerOf(index: number): number | undefined {
    return this.closers.get(index);
  }

  /** The index after this token, or after the group that it opens. */
  after(index: number): number {
    return (this.closers.get(index) ?? index) + 1;
  }

  startsQuery(index: number): boolean {
    return isWord(this.all[index], "select", "with", "values", "from");
  }

  /** Whether the group at this index is a query, as against an expression or joins in parentheses. */
  holdsQuery(index: number): boolean {
    const inner = this.closerOf(index + 1);
    if (inner === undefined) return this.startsQuery(index + 1);
    const isDoubled = inner + 1 === this.closerOf(index) && this.startsQuery(index + 2);
    return isDoubled || isWord(this.all[inner + 1], "union", "intersect", "except");
  }

  /** A word straight after a dot is a name, but `a. FROM` is a name not yet typed. */
  isKeyword(index: number, ...words: readonly string[]): boolean {
    return isWord(this.all[index], ...words) && !this.followsDot(index);
  }

  /** The names of `a.b.c` from this index, and the index after them. */
  chainAt(index: number): { parts: Token[]; next: number } {
    const parts = [this.all[index]!];
    let next = index + 1;
    while (isSymbol(this.all[next], ".") && isNameToken(this.all[next + 1])) {
      if (isReserved(this.all[next + 1]) && !this.followsDot(next + 1)) break;
      parts.push(this.all[next + 1]!);
      next += 2;
    }
    return { parts, next };
  }

  /** The names in the group that opens at this index. */
  namesIn(index: number): Token[] {
    const inside = this.all.slice(index, this.after(index));
    return inside.filter((token, at) => isNameToken(token) && (at === 1 || isSymbol(inside[at - 1], ",")));
  }

  /** The indexes in a stretch that are outside any parentheses and meet the test. */
  findAll(from: number, to: number, test: (index: number) => boolean): number[] {
    const found: number[] = [];
    for (let index = from; index < to; index = this.after(index)) if (test(index)) found.push(index);
    return found;
  }

  private followsDot(index: number): boolean {
    const previous = this.all[index - 1];
    return isSymbol(previous, ".") && previous!.end === this.all[index]!.start;
  }
}
