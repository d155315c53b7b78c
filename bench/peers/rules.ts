// Rules in no tool's language. Each contender writes them with its own native checks.

/** A bound in quotes is a date. */
export type Bound = number | string;

type Check =
  | { kind: "present"; column: string }
  | { kind: "range"; column: string; min: Bound; max?: Bound }
  | { kind: "among"; column: string; values: readonly string[] }
  | { kind: "length"; column: string; min: number; max: number }
  | { kind: "pattern"; column: string; pattern: string }
  | { kind: "ordered"; column: string; atMost: string }
  | { kind: "aggregate"; column: string; of: "count" | "avg" | "sum" | "min" | "max"; min: number; max: number };

export type Rule = Readonly<Check & { name: string }>;

export const present = (...columns: string[]): Check[] => columns.map((column) => ({ kind: "present", column }));
export const range = (column: string, min: Bound, max?: Bound): Check => ({ kind: "range", column, min, max });
export const among = (column: string, ...values: string[]): Check => ({ kind: "among", column, values });
export const length = (column: string, min: number, max: number): Check => ({ kind: "length", column, min, max });
export const matches = (column: string, { source }: RegExp): Check => ({ kind: "pattern", column, pattern: source });
export const ordered = (column: string, atMost: string): Check => ({ kind: "ordered", column, atMost });

export function aggregate(
  of: Extract<Check, { kind: "aggregate" }>["of"],
  column: string,
  min: number,
  max: number,
): Check {
  return { kind: "aggregate", of, column, min, max };
}

export function named(...checks: (Check | Check[])[]): Rule[] {
  return checks.flat().map((check, index) => ({ ...check, name: `${check.column}_${check.kind}_${index}` }));
}
