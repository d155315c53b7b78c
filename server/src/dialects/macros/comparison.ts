import { isNumeric, isTemporal } from "../../sql/catalog";
import { UserError } from "../../text/location";
import type { Literal, Operand } from "../dialect";
import { plainNumber } from "../literals";
import { type Macros, surely, textArgument, type Writer } from "./definition";
import { isSingle, number, numberInText, roughNumber } from "./numbers";
import { exactText } from "./text";
import { secondsBetween, timeKey } from "./time";

/** What two values are compared as: the first of these that either of them is. */
const DOMAINS = ["time", "timeOfDay", "number", "text", "unknown"] as const;
type Domain = (typeof DOMAINS)[number];

const OPERATORS = ["=", "<>", "<", "<=", ">", ">="];
/** The only text that equals a number, so `007` is not 7. */
const PLAIN_DECIMAL = String.raw`^-?(?:0|[1-9]\d*)(?:\.\d+)?$`;
/** Longer text may be cut short where an engine sorts or indexes it. */
const SHORT_TEXT = 64;

function domainOf({ kind, literal }: Operand): Domain {
  if (literal) return literal.type === "null" ? "unknown" : literal.type === "text" ? "text" : "number";
  if (isTemporal(kind)) return "time";
  if (isNumeric(kind) || kind === "boolean") return "number";
  if (kind === "text" || kind === "json") return "text";
  return kind === "time" ? "timeOfDay" : "unknown";
}

function sharedDomain(a: Operand, b: Operand): Domain {
  return DOMAINS.find((domain) => domainOf(a) === domain || domainOf(b) === domain)!;
}

function operandOf(writer: Writer, literal: Literal): Operand {
  return { sql: writer.literal(literal), literal };
}

/** A value as it is, but with no collation to make different texts equal. */
function itself(writer: Writer, operand: Operand): string {
  if (writer.storedAs) return writer.byCodePoint(operand.sql);
  return domainOf(operand) === "text" || (operand.kind === "other" && writer.collatesOtherTypes)
    ? exactText(writer, operand)
    : operand.sql;
}

/** A literal is rounded as the single-precision column was, or 0.1 would differ from 0.1. */
function numberBeside(writer: Writer, operand: Operand, other: Operand): string {
  const value = number(writer, operand);
  return operand.literal && isSingle(writer, other) ? writer.toSingle!(value) : value;
}

function numberKey(writer: Writer, operand: Operand, other: Operand): string {
  const { sql, kind } = operand;
  if (kind === undefined) return numberBeside(writer, operand, other);
  if (domainOf(operand) !== "number") {
    const parsed = numberInText(writer, operand, PLAIN_DECIMAL);
    return writer.storedAs ? `CASE WHEN ${writer.storedAs(sql, "number")} THEN ${sql} ELSE ${parsed} END` : parsed;
  }
  if (kind !== "float" || other.kind !== "integer" || writer.storedAs) return number(writer, operand);
  // Left to the engine, the integer would be rounded to a float.
  return `CASE WHEN ${sql} = floor(${sql}) AND abs(${sql}) < 9.2e18 THEN ${writer.toInteger(sql)} END`;
}

function key(writer: Writer, operand: Operand, other = operand): string {
  const domain = sharedDomain(operand, other);
  if (domain === "text" && writer.digest) {
    const isShort = ({ type = "" }: Operand): boolean => Number(/char\((\d+)\)/i.exec(type)?.[1]) <= SHORT_TEXT;
    if (!isShort(operand) || !isShort(other)) return writer.digest(writer.toText(operand));
  }
  if (operand.kind === other.kind && !operand.literal && !other.literal) return itself(writer, operand);
  if (domain === "time") return timeKey(writer, operand, other);
  if (domain === "number") return numberKey(writer, operand, other);
  return domain === "unknown" ? itself(writer, operand) : exactText(writer, operand);
}

export function compare(writer: Writer, a: Operand, operator: string, b: Operand): string {
  const sides = (write: (operand: Operand, other: Operand) => string): string =>
    `${write(a, b)} ${operator} ${write(b, a)}`;
  switch (sharedDomain(a, b)) {
    case "time":
      if (a.kind === b.kind && !writer.storedAs) return sides(({ sql }) => sql);
      return `${secondsBetween(writer, b, a)} ${operator} 0`;
    case "timeOfDay":
      return sides(({ sql, kind }) => (kind === "time" && !writer.storedAs ? sql : writer.toTimeOfDay(sql)));
    case "number": {
      if (operator === "=") return sides((operand, other) => numberKey(writer, operand, other));
      const exactly = sides((operand, other) => numberBeside(writer, operand, other));
      if (!roughNumber(writer, a) && !roughNumber(writer, b)) return exactly;
      // Doubles that differ are in the right order, and they reach numerals such as 1e-30 that no decimal holds.
      const [x, y] = [a, b].map((side) => roughNumber(writer, side) ?? writer.toDouble(number(writer, side)));
      return `CASE WHEN ${x} <> ${y} THEN ${x} ${operator} ${y} ELSE ${exactly} END`;
    }
    case "text":
      return sides((operand) => exactText(writer, operand));
    case "unknown": {
      const comparison = sides((operand) => itself(writer, operand));
      if (!writer.storedAs) return comparison;
      // Any text would be greater than any number.
      return `(${writer.storedAs(a.sql, "text")}) = (${writer.storedAs(b.sql, "text")}) AND ${comparison}`;
    }
  }
}

export function operatorArgument(operator: Operand): string {
  const symbol = textArgument(operator);
  if (!OPERATORS.includes(symbol)) throw new UserError(`'${symbol}' is not one of ${OPERATORS.join(" ")}.`);
  return symbol;
}

/** NULL for a value that is NULL or cannot be read, unless the list is empty. */
export function isIn(writer: Writer, value: Operand, { sql, items: list, literal }: Operand): string {
  if (list === undefined && literal === undefined) throw new UserError(`Expected a list, but got ${sql}.`);
  const items = (list ?? [literal!]).filter((item) => item.type !== "null");
  const among = (sql: string, members: readonly string[]): string[] =>
    members.length === 0 ? [] : [`${sql} IN (${members.join(", ")})`];
  const texts = items.map(({ type, value }) => (type === "number" ? plainNumber(value) : String(value)));
  const asText = among(
    exactText(writer, value),
    texts.map((text) => writer.literal({ type: "text", value: text })),
  );
  const asNumber = (): string[] => {
    const takesWords = value.kind === "boolean" || value.type === "tinyint(1)";
    const numerals = texts
      .map((text, index) =>
        (takesWords || items[index]!.type === "boolean") && /^(true|false)$/i.test(text)
          ? String(+/^t/i.test(text))
          : text,
      )
      .filter((text) => new RegExp(PLAIN_DECIMAL).test(text));
    const members = numerals.map((text) =>
      numberBeside(writer, operandOf(writer, { type: "number", value: text }), value),
    );
    return among(number(writer, value), members);
  };

  const domain = domainOf(value);
  let tests = asText;
  if (domain === "time" || domain === "timeOfDay") {
    tests = items.map((item) => compare(writer, value, "=", operandOf(writer, item)));
  } else if (writer.storedAs && domain !== "text") {
    tests = [...asNumber(), ...asText.map((test) => `${writer.storedAs!(value.sql, "text")} AND ${test}`)];
  } else if (domain === "number") {
    tests = asNumber();
  }
  return tests.length === 0 ? "FALSE" : tests.join(" OR ");
}

export const COMPARISON_MACROS: Macros = {
  compare: {
    takes: ["a", "operator", "b"],
    help: "Compares by `'='`, `'<'` and so on: as times if either is one, else as numbers, else by code point. Never NULL.",
    write: (writer, a, operator, b) => surely(compare(writer, a, operatorArgument(operator), b)),
  },
  is_in: {
    takes: ["value", "list"],
    help: "Whether the value equals a member of a list, or one literal. Never NULL.",
    write: (writer, value, list) => surely(isIn(writer, value, list)),
  },
  key: {
    takes: ["column", "other?"],
    help: "What to group, count or join a column by, so that only equal values meet. `other` is what it is joined to.",
    write: key,
  },
  sortable: {
    takes: ["column"],
    help: "What to sort a column by. NULL for a value that its type should not hold.",
    write(writer, column) {
      const domain = domainOf(column);
      if (domain === "time" && writer.storedAs) return timeKey(writer, column);
      return domain === "number" ? number(writer, column) : itself(writer, column);
    },
  },
};
