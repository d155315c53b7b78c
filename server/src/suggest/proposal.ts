import { writeName } from "../language/model/values";
import { writeCall } from "../language/syntax/write";
import type { ColumnFacts } from "./profile";

/** A rule that the profile speaks for. It is drafted only if it then passes on the whole table. */
export interface Proposal {
  readonly name: string;
  /** A call of a built-in template. */
  readonly use: string;
  readonly evidence: string;
  /** The columns that `${column}` stands for in turn. */
  readonly each?: readonly string[];
  readonly warn?: string;
  readonly fail?: string;
}

/** A proposal whose template takes the column first. */
export function about(
  column: ColumnFacts,
  suffix: string,
  template: string,
  evidence: string,
  ...more: string[]
): Proposal {
  return {
    name: `${column.name}_${suffix}`,
    use: writeCall(template, [writeName(column.name), ...more]),
    evidence,
  };
}

/** The words of a name in lower case, with `_` around each: `customerID` is `_customer_id_`. */
export function wordsOf(name: string): string {
  return `_${name.replace(/(\p{Ll})(\p{Lu})/gu, "$1_$2")}_`.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_");
}

export function isNamed({ name }: { name: string }, words: string): boolean {
  return new RegExp(`_(${words})_`).test(wordsOf(name));
}

/** Whether nearly all values fit. The few others then show up as a rule that was left out, which is worth knowing. */
export function mostFit<Value>(values: readonly Value[], fits: (value: Value) => boolean): boolean {
  return values.length > 0 && values.filter(fits).length >= values.length * 0.98;
}
