import { UserError } from "../../base/errors";
import type { Descriptor } from "../descriptor";
import { plainNumber } from "../literals";
import type { ZoneOffsets } from "../offsets";
import type { Operand } from "../spelling";

export interface MacroContext {
  readonly timezone: string;
  /** Now, or the end of a past period. */
  readonly nowMs: number;
  /** Told the SQL of each operand that a macro tests for NaN, or for text in place of a number. */
  readonly onStrayTest?: (operand: string) => void;
}

export interface Writer extends Descriptor {
  readonly timezone: string;
  offsets(): ZoneOffsets;
}

/** Only a macro that declares `dependsOnPeriod` can see the time, so none can forget to. */
export type MacroDefinition = {
  /** The operands' names; those that end in `?` may be left out. */
  readonly takes: readonly string[];
  readonly help: string;
} & (
  | { readonly dependsOnPeriod?: undefined; write(writer: Writer, ...operands: Operand[]): string }
  | { readonly dependsOnPeriod: true; write(writer: Writer & { nowMs: number }, ...operands: Operand[]): string }
);

export type Macros = Readonly<Record<string, MacroDefinition>>;

export function textArgument({ sql, literal }: Operand): string {
  if (literal?.type !== "text") throw new UserError("invalid", `Expected text in single quotes, but got ${sql}.`);
  return literal.value;
}

/** As a plain decimal. */
export function numberArgument({ sql, literal }: Operand): string {
  if (literal?.type !== "number") throw new UserError("invalid", `Expected a number, but got ${sql}.`);
  return plainNumber(literal.value);
}

/** A condition that is false wherever it would be NULL. */
export function surely(condition: string): string {
  return `coalesce(${condition}, FALSE)`;
}

/** A column that may hold anything, or that has only NULLs to tell its type by. */
export function isUntyped(writer: Writer, { kind, type = "" }: Operand): boolean {
  return kind === "other" && (writer.storedAs !== undefined || /^("?null"?|unknown)?$/i.test(type));
}

/** Names a column and its type, for an error. */
export function withItsType({ sql, type, kind }: Operand): string {
  return `${sql.replace(/^\w+\.(?=["`])/, "")} has the type ${type ?? kind}`;
}

export function wrongType(operand: Operand, wanted: string): UserError {
  const held = operand.kind === "nested" ? "several values in one. Test them with SQL of your own" : `no ${wanted}`;
  return new UserError("invalid", `${withItsType(operand)}, which holds ${held}.`);
}
