import type { LossyDivision } from "../dialects/dialect";
import type { Column } from "../sql/catalog";
import { isSymbol, isWord, type Token } from "../sql/tokens";
import { cached } from "../text/groups";
import { Operands } from "./operands";
import type { ColumnReference } from "./references";

/** From narrow to wide. `long` is an integer of 64 bits, and `other` all that is not known. */
const WIDTHS = ["integer", "long", "decimal", "other", "float"] as const;
export type NumberKind = (typeof WIDTHS)[number];

const COUNTS = ["count", "count_if", "approx_distinct", "row_number", "rank", "dense_rank", "date_diff", "unixepoch"];
const LENGTHS = ["length", "char_length", "octet_length", "cardinality", "array_length"];
/** These give what their first argument is. */
const KEEPERS = ["abs", "nullif", "mod", "lag", "lead", "first_value", "last_value", "any_value"];
/** These give one of their arguments. */
const CHOOSERS = ["min", "max", "coalesce", "ifnull", "greatest", "least"];

export function isWhole(kind: NumberKind): boolean {
  return kind === "integer" || kind === "long";
}

export function kindOfType(type: string): NumberKind {
  if (/^(bigint|int8)\b/i.test(type)) return "long";
  if (/^(int[24]?|integer|smallint|tinyint)\b/i.test(type)) return "integer";
  if (/^(numeric|decimal)\b/i.test(type)) return "decimal";
  return /^(real|double|float)/i.test(type) ? "float" : "other";
}

/** Tells what kind of number the parts of expanded SQL are. Places are indexes of tokens, and ends are exclusive. */
export class NumberKinds extends Operands {
  private readonly columns: ReadonlyMap<number, ColumnReference>;
  private readonly aliases = new Map<number, NumberKind>();

  constructor(
    tokens: readonly Token[],
    references: readonly ColumnReference[],
    private readonly division: LossyDivision,
  ) {
    super(tokens);
    this.columns = new Map(references.map((found) => [found.reference.start, found]));
  }

  of(from: number, to: number): NumberKind {
    const { all, tokens } = this;
    if (tokens.startsQuery(from)) return this.ofQuery(from, to);
    const operands: [number, number][] = [];
    for (let at = isWord(all[from], "distinct", "all") ? from + 1 : from; at < to;) {
      const end = this.operandEnd(at);
      const next = end === undefined || end >= to ? undefined : all[end];
      // Where a condition can stand for a number at all, it is 0 or 1.
      if (isCondition(end === undefined ? all[at] : next)) return "integer";
      if (end === undefined) return "other";
      operands.push([at, end]);
      // What follows may be an alias, or the AS of a cast.
      if (next && !/^[-+*/%]$/.test(next.text)) {
        if (next.kind === "symbol") return "other";
        break;
      }
      at = end + 1;
    }
    return widest(operands.map(([start, end]) => this.ofOperand(start, end)));
  }

  isFractionalColumn(token: Token): boolean {
    return ["decimal", "float"].includes(this.ofColumn(token));
  }

  /** The names that stand for the alias at this place. */
  usesOfAlias(alias: number): { start: number; end: number }[] {
    const defined = this.all[alias]?.start;
    return [...this.columns.values()]
      .filter(({ column }) => defined !== undefined && !column.origin && column.definition?.start === defined)
      .map(({ reference }) => {
        const start = this.all.findIndex((token) => token.start === reference.start);
        return { start, end: this.tokens.chainAt(start).next };
      });
  }

  private ofOperand(from: number, end: number): NumberKind {
    const { all, tokens } = this;
    const start = this.isSign(from) ? from + 1 : from;
    const cast = tokens.findAll(this.bareEnd(start) ?? end, end, (at) => isSymbol(all[at], "::")).at(-1);
    if (cast !== undefined) return kindOfType(all[cast + 1]?.text ?? "");
    const token = all[start];
    if (!token) return "other";
    if (token.kind === "number") {
      if (/^\d+$/.test(token.text)) return "integer";
      return /e/i.test(token.text) || this.division.fractionKind === "float" ? "float" : "decimal";
    }
    if (isWord(token, "null", "true", "false")) return "integer";
    if (isSymbol(token, "(")) return this.of(start + 1, end - 1);
    if (isWord(token, "case")) {
      const marks = this.caseMarks(start);
      return oneOf(
        marks.flatMap((at, index) => (isWord(all[at], "then", "else") ? this.of(at + 1, marks[index + 1] ?? end) : [])),
      );
    }
    return isSymbol(all[start + 1], "(") ? this.ofCall(token, start + 1) : this.ofColumn(token);
  }

  private ofCall(name: Token, open: number): NumberKind {
    const { all, tokens } = this;
    const close = tokens.after(open) - 1;
    if (isWord(name, ...COUNTS)) return "long";
    if (isWord(name, ...LENGTHS)) return "integer";
    if (isWord(name, "cast", "try_cast")) {
      const [as = close] = tokens.findAll(open + 1, close, (at) => isWord(all[at], "as"));
      return kindOfType(all[as + 1]?.text ?? "");
    }
    const commas = tokens.findAll(open + 1, close, (at) => isSymbol(all[at], ","));
    const argumentKinds = (): NumberKind[] =>
      [open, ...commas].map((at, index) => this.of(at + 1, commas[index] ?? close));
    if (isWord(name, ...CHOOSERS)) return oneOf(argumentKinds());
    if (isWord(name, "if", "iif")) return oneOf(argumentKinds().slice(1));
    if (!isWord(name, "sum", ...KEEPERS)) return "other";
    const kind = this.of(open + 1, commas[0] ?? close);
    if (!isWord(name, "sum") || !isWhole(kind)) return kind;
    return kind === "long" && this.division.sumsToDecimal ? "decimal" : "long";
  }

  private ofColumn({ start }: Token): NumberKind {
    const { origin, definition } = this.columns.get(start)?.column ?? {};
    if (origin) return kindOfColumn(origin.column);
    if (!definition) return "other";
    return cached(this.aliases, definition.start, () => {
      // A recursive query defines a name by itself.
      this.aliases.set(definition.start, "other");
      const alias = this.all.findIndex((token) => token.start === definition.start);
      const item = this.itemStart(alias);
      return item === undefined ? "other" : this.of(item, alias);
    });
  }

  /** Where the item of a select list starts that ends with this alias. */
  private itemStart(alias: number): number | undefined {
    for (let at = alias - 1, depth = 0; at >= 0 && depth >= 0; at--) {
      const token = this.all[at];
      if (isSymbol(token, ")")) depth++;
      else if (isSymbol(token, "(")) depth--;
      else if (depth === 0 && (isSymbol(token, ",") || isWord(token, "select")))
        return at + 1 < alias ? at + 1 : undefined;
    }
    return undefined;
  }

  private ofQuery(from: number, to: number): NumberKind {
    const selects = this.tokens.findAll(from, to, (at) => isWord(this.all[at], "select"));
    return oneOf(selects.map((at) => this.of(at + 1, to)));
  }
}

function kindOfColumn({ kind, type }: Column): NumberKind {
  if (kind === "integer" || kind === "boolean") return kindOfType(type) === "long" ? "long" : "integer";
  return kind === "decimal" || kind === "float" ? kind : "other";
}

function isCondition(token: Token | undefined): boolean {
  return (
    /^([<>=]|[<>!=]=|<>)$/.test(token?.text ?? "") ||
    isWord(token, "is", "in", "not", "like", "glob", "between", "and", "or", "exists")
  );
}

function widest(kinds: readonly NumberKind[]): NumberKind {
  return WIDTHS.findLast((width) => kinds.includes(width)) ?? "other";
}

/** Where types go with values, the choice between a float and an integer may be either. */
function oneOf(kinds: readonly NumberKind[]): NumberKind {
  return kinds.includes("float") && kinds.some((kind) => kind !== "float") ? "other" : widest(kinds);
}
