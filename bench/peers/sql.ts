// The rules as plain SQL, the way an engineer would write them by hand.
import type { Place } from "./contender";
import type { Bound, Rule } from "./rules";

type Engine = Place["engine"];

const MATCHES: Record<Engine, (column: string, pattern: string) => string> = {
  postgres: (column, pattern) => `${column} ~ '${pattern}'`,
  sqlite: (column, pattern) => `${column} REGEXP '${pattern}'`,
  trino: (column, pattern) => `regexp_like(${column}, '${pattern}')`,
  parquet: (column, pattern) => `regexp_matches(${column}, '${pattern}')`,
  csv: (column, pattern) => `regexp_matches(${column}, '${pattern}')`,
};

export const quotedList = (values: readonly string[]): string => `'${values.join("', '")}'`;

/** True for the rows that fail. */
export function failsWhere(rule: Exclude<Rule, { kind: "aggregate" }>, engine: Engine): string {
  const { column } = rule;
  const literal = (bound: Bound): string =>
    typeof bound === "number" ? String(bound) : `${engine === "sqlite" ? "" : "DATE "}'${bound}'`;
  switch (rule.kind) {
    case "present":
      return `${column} IS NULL`;
    case "range":
      if (rule.max === undefined) return `${column} < ${literal(rule.min)}`;
      return `${column} NOT BETWEEN ${literal(rule.min)} AND ${literal(rule.max)}`;
    case "among":
      return `${column} NOT IN (${quotedList(rule.values)})`;
    case "length":
      if (rule.min === rule.max) return `length(${column}) <> ${rule.min}`;
      return `length(${column}) NOT BETWEEN ${rule.min} AND ${rule.max}`;
    case "pattern":
      return `NOT ${MATCHES[engine](column, rule.pattern)}`;
    case "ordered":
      return `${column} > ${rule.atMost}`;
  }
}

export function aggregateOf({ of, column }: Extract<Rule, { kind: "aggregate" }>): string {
  return of === "count" ? "count(*)" : `${of}(${column})`;
}
