import { UserError } from "../../base/errors";
import type { TypeKind } from "../../language/sql/catalog";
import type { Operand } from "../spelling";
import { isUntyped, withItsType, type Writer, wrongType } from "./definition";
import { isIsoTime } from "./time-values";

/** What values are compared as. `unknown` is an expression, NULL or a column that declares no type. */
export type Domain = (typeof DOMAINS)[TypeKind] | "unknown";

const DOMAINS = {
  integer: "number",
  decimal: "number",
  float: "number",
  money: "number",
  boolean: "number",
  text: "text",
  date: "time",
  timestamp: "time",
  timestamptz: "time",
  time: "timeOfDay",
  json: "json",
  binary: "binary",
  interval: "interval",
  uuid: "uuid",
  address: "address",
  nested: "nested",
  other: "other",
} as const satisfies Record<TypeKind, string>;

/** Text can spell a value of these. A JSON string has quotes, and so would equal no text. */
const SPELLED_IN_TEXT: readonly Domain[] = ["number", "time", "timeOfDay", "uuid", "address", "other"];

export const TIME_OF_DAY = String.raw`(?:[01]\d|2[0-4]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?`;

/** Literals that an engine would refuse, or silently take for NULL. */
const FORMS: Partial<Record<Domain, readonly [test: (text: string) => boolean, name: string]>> = {
  time: [isIsoTime, "a date or time. Write it as 2026-11-27 or 2026-11-27 08:30:00"],
  timeOfDay: [
    (text) => new RegExp(`^${TIME_OF_DAY}`).test(text.replace(/^\d:/, "0$&")),
    "a time of day. Write it as 08:30:00",
  ],
  address: [(text) => /^[\da-f]*[.:-][\da-f.:/-]+$/i.test(text), "an address"],
};

export function domainOf(writer: Writer, operand: Operand): Domain {
  const { kind, literal } = operand;
  if (literal) return literal.type === "null" ? "unknown" : literal.type === "text" ? "text" : "number";
  return kind === undefined || isUntyped(writer, operand) ? "unknown" : DOMAINS[kind];
}

/** Throws for two types that no value can have both of, since every test of them would have one answer. */
export function sharedDomain(writer: Writer, a: Operand, b: Operand): Domain {
  const [first, second] = [domainOf(writer, a), domainOf(writer, b)];
  if (first === second || second === "unknown") return first;
  if (first === "unknown") return second;
  if (second === "text" && SPELLED_IN_TEXT.includes(first)) return spelled(first, a, b);
  if (first === "text" && SPELLED_IN_TEXT.includes(second)) return spelled(second, b, a);
  if (a.literal && b.literal) throw new UserError("invalid", `${a.sql} cannot be compared with ${b.sql}.`);
  if (a.literal || b.literal) {
    throw wrongType(a.literal ? b : a, (a.literal ? first : second) === "number" ? "numbers" : "plain text");
  }
  throw new UserError("invalid", `${withItsType(a)} and ${withItsType(b)}, so they cannot be compared.`);
}

function spelled(domain: Domain, column: Operand, { literal, sql }: Operand): Domain {
  const [test, name] = FORMS[domain] ?? [];
  if (literal?.type !== "text" || !test || test(literal.value)) return domain;
  throw new UserError("invalid", `${withItsType(column)}, and ${sql} is not ${name}.`);
}

export function hasNoOrder(operand: Operand): UserError {
  return new UserError("invalid", `${withItsType(operand)}, which has no order.`);
}
