import { quoteText } from "../../duckdb/text";
import type { ReaderOptions } from "../options";
import { wholeMatch, type Digits, type Form } from "./form";

/** The widths of DuckDB's quick and its widest DECIMAL. */
const [NARROW, WIDE] = [18, 38];
const SPACES = " \u00a0\u202f";

/** A leading zero makes a code, and so does the plus before a telephone number. */
const SIGN = "(?:[-\u2212]|\\+(?!\\d{7}))?";

function typeFor({ whole, fraction }: Digits): string {
  if (whole + fraction > WIDE) return fraction === 0 ? "VARCHAR" : "DOUBLE";
  if (fraction === 0 && whole <= NARROW) return "BIGINT";
  return `DECIMAL(${whole + fraction <= NARROW ? NARROW : WIDE}, ${fraction})`;
}

function digitCounter(mark: string): (value: string) => Digits {
  return (value) => {
    const [mantissa = "", exponent] = value.split(/e/i);
    const [whole = "", fraction = ""] = mantissa.split(mark);
    const [count, shift] = [whole.replace(/\D/g, "").length, Number(exponent ?? 0)];
    const digits = { whole: Math.max(count + shift, 1), fraction: Math.max(fraction.length - shift, 0) };
    // An exponent that no exact type can follow marks a float.
    return exponent && digits.whole + digits.fraction > WIDE ? { whole: WIDE, fraction: WIDE } : digits;
  };
}

function plainPattern({ whole, fraction }: Digits, mark: string): string {
  const most = Math.max(whole, 1) - 1;
  return `-?(?:[1-9]\\d{0,${most}}|0)${fraction > 0 ? `(?:[${mark}]\\d{1,${fraction}})?` : ""}`;
}

/** Numbers as people write them: with a sign, an exponent, or their thousands set apart. */
function written(mark: string, separators: string): Form {
  const groups = `[1-9]\\d{0,2}(?:[${separators}]\\d{3})+`;
  const number = `(?:${groups}|[1-9]\\d*|0)(?:[${mark}]\\d+)?|[${mark}]\\d+`;
  return {
    family: "number",
    choice: `decimal_separator='${mark}'`,
    habit: mark === "." ? "point" : "comma",
    accepts: wholeMatch(`${SIGN}(?:${number})(?:[eE][+-]?\\d{1,3})?`),
    digitsOf: digitCounter(mark),
    pattern(digits) {
      const grouped = Array.from({ length: Math.min(Math.floor((digits.whole - 1) / 3), 6) }, (_, index) => {
        const lead = Math.min(digits.whole - 3 * (index + 1), 3);
        return `|-?[1-9]\\d{0,${lead - 1}}(?:[${separators}]\\d{3}){${index + 1}}`;
      });
      const fraction = digits.fraction > 0 ? `(?:[${mark}]\\d{1,${digits.fraction}})?` : "";
      return `(?:${plainPattern({ ...digits, fraction: 0 }, mark)}${grouped.join("")})${fraction}`;
    },
    type: typeFor,
    read: (text) => `translate(${text}, ${quoteText(`${mark}\u2212${separators}`)}, '.-')`,
  };
}

const POINT = written(".", `,'’${SPACES}`);
const COMMA = written(",", `.'’${SPACES}`);

const DECIMAL: Form = {
  ...POINT,
  isNative: true,
  within: [POINT],
  accepts: wholeMatch("-?(?:[1-9]\\d*|0)(?:\\.\\d+)?"),
  pattern: (digits) => plainPattern(digits, "."),
  read: undefined,
};

const INTEGER: Form = { ...DECIMAL, within: [DECIMAL, POINT, COMMA], accepts: wholeMatch("-?(?:[1-9]\\d*|0)") };

export function usesDecimalComma({ decimal_separator: mark, thousands }: ReaderOptions): boolean {
  return mark === "," || thousands === ".";
}

export function numberForms(options: ReaderOptions): Form[] {
  if (usesDecimalComma(options)) return [INTEGER, COMMA];
  return options.decimal_separator || options.thousands === ","
    ? [INTEGER, DECIMAL, POINT]
    : [INTEGER, DECIMAL, POINT, COMMA];
}
