import type { Day } from "../base/time/dates";
import type { Moment } from "../base/time/zones";
import type { TypeKind } from "../language/sql/catalog";
import type { DialectName } from "../language/sql/tokens";

export type Literal =
  | { readonly type: "number"; readonly value: string }
  | { readonly type: "text"; readonly value: string }
  | { readonly type: "boolean"; readonly value: boolean }
  | { readonly type: "null" };

/** A piece of SQL, with what is known of it. */
export interface Operand {
  readonly sql: string;
  /** Known when it is a column of the catalog. */
  readonly kind?: TypeKind;
  readonly type?: string;
  readonly encoding?: string;
  readonly mayBeCodes?: true;
  /** Known when it is a literal, or a list of them. A duration is a number of seconds. */
  readonly literal?: Literal;
  readonly items?: readonly Literal[];
}

export interface MacroContext {
  readonly date: Day;
  readonly timezone: string;
  /** Now, or the end of a past data date. */
  readonly now: Moment;
  /** Told the SQL of each operand that a macro tests for NaN, or for text in place of a number. */
  readonly onStrayTest?: (operand: string) => void;
}

/** Called in SQL as `${name(a, b)}`. It throws a `UserError` for operands that make no sense. */
export type Macro = (operands: readonly Operand[], context: MacroContext) => string;

/** Seconds since 1970, with any fraction. A value is in one of the two and NULL in the other. */
export interface EpochSeconds {
  /** For values that carry a zone. */
  readonly zoned?: string;
  /** For dates and values with no zone, read as if they were UTC. */
  readonly wallClock?: string;
}

/** How an engine's `/` loses digits without a word. */
export interface LossyDivision {
  /** The number 1, in a type that makes a quotient keep its fraction. */
  readonly one: string;
  /** Kinds of number, besides integers, whose quotient may be cut short though no one could mean that. `number` is one of unknown kind. */
  readonly alsoCuts: readonly ("decimal" | "number")[];
  /** The kind of a literal such as `1.0`. */
  readonly fractionKind: TypeKind;
  /** Whether the sum of 64-bit integers is a decimal. */
  readonly sumsToDecimal?: true;
}

/** SQL for an engine on which a column of any type may hold anything, and times are text. */
export interface LooseTypes {
  readonly isText: (sql: string) => string;
  readonly isNumber: (sql: string) => string;
  /** True for text that is no numeral. */
  readonly isWord: (sql: string) => string;
  readonly toNumber: (sql: string) => string;
  /** Whether it starts with an ISO 8601 date, and whether it is a whole date or time. Neither is NULL. */
  readonly hasDay: (sql: string) => string;
  readonly isTime: (sql: string) => string;
  /** With its fraction. */
  readonly remainder: (dividend: string, divisor: string) => string;
  /** By `=`, `>` or `<=` with the midnight of a bare date, in a form that can use an index. */
  readonly compareWithDay: (time: string, operator: string, day: string) => string;
  /** By instant where both are times, and otherwise as the engine would. */
  readonly compareTimes: (a: string, operator: string, b: string) => string;
  /** True wherever `compareTimes` is, in a form that can use an index. */
  readonly isNearly: (column: string, operator: string, time: string) => string;
  /** Fails the query with this message, if it is reached. */
  readonly refuse: (message: string) => string;
}

/** All that generated SQL needs to know of an engine. Pure text in, text out. */
export interface Dialect {
  readonly name: DialectName;
  /** The most columns that one result may have. */
  readonly maxColumns: number;
  /** Whether aggregates take `FILTER (WHERE ...)`. */
  readonly hasAggregateFilter: boolean;
  /** Whether it has `count_if`. Such an engine works on columns, and a FILTER costs it several times as much. */
  readonly hasCountIf?: true;
  /** Whether a subquery is refused when two of its columns share a name. */
  readonly needsDistinctColumnNames: boolean;
  /** Set where one integer divided by another is an integer. */
  readonly lossyDivision?: LossyDivision;
  /** What a division by zero gives, where it is not always an error. Trino's floats give an infinity. */
  readonly divisionByZero?: "null" | "infinity";
  readonly looseTypes?: LooseTypes;
  /** Set where `+` and `-` take a date for some number with no error. Says what to write. */
  readonly dateArithmeticAdvice?: string;
  /** Operators whose precedence is the engine's own, each with a common one that has the same. */
  readonly bindsLike?: Readonly<Record<string, string>>;
  /** True where a numeric column holds NaN, or text. Undefined when its type rules that out. */
  strayNumber(column: Operand): string | undefined;
  quoteName(name: string): string;
  /** Whether a person writing this name in SQL must quote it. */
  needsQuotes(name: string): boolean;
  literal(literal: Literal): string;
  dateLiteral(date: Day): string;
  /**
   * `from <= column < to`, in a form that can use an index. Both are starts of days.
   * This and `epochSeconds` throw a `UserError` for a column whose type cannot hold times.
   */
  during(column: Operand, from: Moment, to: Moment): string;
  epochSeconds(column: Operand): EpochSeconds;
  /** True for a non-NULL value that the two above cannot read. Undefined when the column's type rules that out. */
  unreadableTime(column: Operand): string | undefined;
  /** True for a non-NULL value that is `during` no day: one that is unreadable, or a date such as `2026-11-00`. */
  inNoDay(column: Operand): string | undefined;
  /** What to select for a column, where the engine would round its cells on their way out. */
  exactCell?(column: Operand): string;
  readonly macros: Readonly<Record<string, Macro>>;
}
