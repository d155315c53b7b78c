import { isReserved } from "../sql/scopes/words";
import { isSymbol, isWord, type Token } from "../sql/tokens";
import { isWhole, kindOfType, type NumberKinds } from "./number-kinds";

/** A stretch of tokens. The end is exclusive. */
export interface Stretch {
  readonly start: number;
  readonly end: number;
}

export interface Quotient extends Stretch {
  readonly slash: number;
}

interface Comparison {
  readonly side: Stretch;
  readonly others: readonly Stretch[];
  readonly isByOrder: boolean;
}

/** These pass a number on, and cannot restore a fraction that it has lost. */
// prettier-ignore
const WRAPPERS = [
  "abs", "round", "floor", "ceil", "ceiling", "cast", "try_cast", "coalesce", "ifnull", "nullif", "if", "iif",
  "greatest", "least", "min", "max", "sum", "avg",
];
const ARITHMETIC = /^[-+*/%]$/;
const PRODUCT = /^[*/%]$/;
const COMPARES = /^([<>=]|[<>!=]=|<>)$/;

/** Finds the divisions in expanded SQL, and what becomes of each one's result. */
export class Quotients {
  private readonly all: readonly Token[];
  /** For each place where an operand ends, the start of the longest. */
  private readonly starts = new Map<number, number>();
  private readonly operands: Stretch[] = [];

  constructor(private readonly kinds: NumberKinds) {
    this.all = kinds.tokens.all;
    for (const start of this.all.keys()) {
      const end = kinds.operandEnd(start);
      if (end === undefined || this.starts.has(end)) continue;
      this.starts.set(end, start);
      this.operands.push({ start, end });
    }
  }

  /** In `a + b * c / d`, the quotient starts at `b`. */
  at(slash: number): Quotient | undefined {
    const [start, end] = [this.starts.get(slash), this.kinds.operandEnd(slash + 1)];
    return start === undefined || end === undefined
      ? undefined
      : { start: this.chainStart(start, PRODUCT), slash, end };
  }

  /** Whether the next thing done to the quotient that ends here is a floor, or a cast to an integer. */
  isFloored(end: number): boolean {
    const { all, kinds } = this;
    const isToInteger = (at: number): boolean => isWhole(kindOfType(all[at + 1]?.text ?? ""));
    if (isSymbol(all[end], "/")) return this.isFloored(kinds.operandEnd(end + 1) ?? all.length);
    if (isWord(all[end], "as")) return isToInteger(end);
    if (!isSymbol(all[end], ")")) return false;
    const before = all[all.findIndex((_, at) => kinds.tokens.closerOf(at) === end) - 1];
    if (isWord(before, "floor", "trunc", "truncate")) return true;
    if (isCallName(before)) return false;
    return isSymbol(all[end + 1], "::") ? isToInteger(end + 1) : this.isFloored(end + 1);
  }

  /** A grouped query repeats its key, and the engine refuses it unless each copy is written alike. */
  needsFraction(quotient: Quotient): boolean {
    if (this.isComparedAsFraction(quotient)) return true;
    const { all } = this;
    if (!all.some((token, at) => isWord(token, "group") && isWord(all[at + 1], "by"))) return false;
    if (this.staysWhole(quotient, quotient) || this.comparisonsOf(quotient, quotient, new Set()).length > 0)
      return false;
    const text = this.textOf(quotient.start, quotient.end);
    return all.some((token, at) => {
      const copy = isSymbol(token, "/") ? this.at(at) : undefined;
      if (!copy || this.textOf(copy.start, copy.end) !== text) return false;
      return !this.isFloored(copy.end) && this.isComparedAsFraction(copy);
    });
  }

  /**
   * Whether a comparison shows that the fraction is wanted. Dividing by a constant, as in `ymd / 100 <= 202611`, may be
   * meant to drop it. So may a comparison with other whole numbers, as in `boxes = (items + size - 1) / size`.
   */
  private isComparedAsFraction(quotient: Quotient): boolean {
    const isRatio = !this.isConstant({ start: quotient.slash + 1, end: quotient.end });
    return this.comparisonsOf(quotient, quotient, new Set()).some(({ side, others, isByOrder }) => {
      const isWithFraction = others.some((other) => this.isConstant(other) && this.hasFraction(other));
      if (!isRatio) return isWithFraction && !this.readsFractions(side);
      if (isWithFraction || others.some((other) => this.readsFractions(other))) return true;
      return isByOrder && others.some((other) => this.isConstant(other));
    });
  }

  /** The comparisons that a value reaches through arithmetic, wrappers, CASE and aliases. */
  private comparisonsOf(value: Stretch, quotient: Quotient, seen: Set<number>): Comparison[] {
    const { all, kinds } = this;
    if (this.staysWhole(value, quotient)) return [];
    const side = { start: this.chainStart(value.start, ARITHMETIC), end: this.chainEnd(value.end) };
    const direct = this.comparisonOf(side);
    if (direct) return [direct];
    const alias = isWord(all[side.end], "as") ? side.end + 1 : side.end;
    const outer = this.wrapperOf(side);
    const uses = seen.has(alias) ? [] : kinds.usesOfAlias(alias);
    seen.add(alias);
    return (outer ? [outer] : uses).flatMap((next) => this.comparisonsOf(next, quotient, seen));
  }

  /** `a / b % 10` takes a digit, and `a / b * b` rounds down to a multiple. */
  private staysWhole({ start, end }: Stretch, quotient: Quotient): boolean {
    const { all, kinds } = this;
    const divisor = this.textOf(quotient.slash + 1, quotient.end);
    if (isSymbol(all[end], "%")) return true;
    if (isSymbol(all[end], "*") && this.textOf(end + 1, kinds.operandEnd(end + 1)) === divisor) return true;
    return isSymbol(all[start - 1], "*") && this.textOf(this.starts.get(start - 1), start - 1) === divisor;
  }

  private comparisonOf(side: Stretch): Comparison | undefined {
    const { all } = this;
    const next = isWord(all[side.end], "not") ? side.end + 1 : side.end;
    if (isWord(all[next], "between")) {
      const low = this.from(next + 1);
      return { side, others: [low, this.from(low.end + 1)], isByOrder: true };
    }
    const [before = "", after = ""] = [all[side.start - 1]?.text, all[side.end]?.text];
    const isByOrder = (operator: string): boolean => /^[<>]=?$/.test(operator);
    if (COMPARES.test(after)) return { side, others: [this.from(side.end + 1)], isByOrder: isByOrder(after) };
    const last = COMPARES.test(before) ? this.starts.get(side.start - 1) : undefined;
    if (last === undefined) return undefined;
    const other = { start: this.chainStart(last, ARITHMETIC), end: side.start - 1 };
    return { side, others: [other], isByOrder: isByOrder(before) };
  }

  /** The parenthesis, call or CASE whose value this stretch can be. */
  private wrapperOf({ start, end }: Stretch): Stretch | undefined {
    const { all, kinds } = this;
    const outer = this.operands.findLast((operand) => operand.start < start && operand.end > end);
    if (!outer) return undefined;
    const first = ARITHMETIC.test(all[outer.start]?.text ?? "") ? outer.start + 1 : outer.start;
    if (isWord(all[first], "case")) return isWord(all[start - 1], "then", "else") ? outer : undefined;
    if (!isSymbol(all[first], "(")) return isWord(all[first], ...WRAPPERS) ? outer : undefined;
    // A subquery in FROM hands its values on by their aliases.
    const isNamed = isWord(all[end], "as") || isCallName(all[end]);
    return kinds.tokens.startsQuery(first + 1) && (isNamed || !isWord(all[start - 1], "select")) ? undefined : outer;
  }

  private from(start: number): Stretch {
    return { start, end: this.chainEnd(this.kinds.operandEnd(start) ?? start) };
  }

  private chainStart(first: number, operators: RegExp): number {
    let start = first;
    while (operators.test(this.all[start - 1]?.text ?? "")) {
      const earlier = this.starts.get(start - 1);
      if (earlier === undefined) break;
      start = earlier;
    }
    return start;
  }

  private chainEnd(first: number): number {
    let end = first;
    while (ARITHMETIC.test(this.all[end]?.text ?? "")) {
      const later = this.kinds.operandEnd(end + 1);
      if (later === undefined) break;
      end = later;
    }
    return end;
  }

  private isConstant({ start, end }: Stretch): boolean {
    return end > start && this.all.slice(start, end).every(({ kind }) => kind === "number" || kind === "symbol");
  }

  private hasFraction({ start, end }: Stretch): boolean {
    return this.all.slice(start, end).some(({ kind, text }) => kind === "number" && !Number.isInteger(Number(text)));
  }

  /** Whether it has an operand, other than a constant, that may hold a fraction. */
  private readsFractions({ start, end }: Stretch): boolean {
    return this.all.slice(start, end).some((token) => this.kinds.isFractionalColumn(token));
  }

  private textOf(start: number | undefined, end: number | undefined): string | undefined {
    if (start === undefined || end === undefined) return undefined;
    return this.all
      .slice(start, end)
      .map(({ text }) => text.toLowerCase())
      .join(" ");
  }
}

function isCallName(token: Token | undefined): boolean {
  return token?.kind === "word" && !isReserved(token);
}
