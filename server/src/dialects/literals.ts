import Big from "big.js";
import { UserError } from "../base/errors";
import type { Literal } from "./spelling";

/** Past this, no engine has a type for the number. */
const LARGEST_EXPONENT = 400;

export function quoteWith(quote: string): (text: string) => string {
  return (text) => quote + text.replaceAll(quote, quote + quote) + quote;
}

export const singleQuoted = quoteWith("'");

/** With no exponent, which would make an engine read the number as a float. */
export function plainNumber(value: string): string {
  if (/^-?\d+(\.\d+)?$/.test(value)) return value;
  const number = new Big(value.replace(/^\+/, ""));
  if (Math.abs(number.e) > LARGEST_EXPONENT)
    throw new UserError("invalid", `${value} is beyond the range of SQL's numbers.`);
  return number.toFixed();
}

export function literalWriter(
  text: (value: string) => string,
  number: (plain: string) => string = (plain) => plain,
): (literal: Literal) => string {
  return (literal) => {
    switch (literal.type) {
      case "null":
        return "NULL";
      case "boolean":
        return literal.value ? "TRUE" : "FALSE";
      case "text":
        return text(literal.value);
      case "number": {
        // After a minus sign, a bare negative number would start a comment.
        const sql = number(plainNumber(literal.value));
        return sql.startsWith("-") ? `(${sql})` : sql;
      }
    }
  };
}
