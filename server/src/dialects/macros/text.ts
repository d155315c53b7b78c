import { escapePattern, translatePattern } from "../regex/translate";
import type { Operand } from "../spelling";
import { ISO_DATE } from "../times";
import { type Macros, textArgument, type Writer, wrongType } from "./definition";

const JSON_SCALAR = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"|(?:-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)(?:[ \t\r\n,\]}]|$)`;
const JSON_TOKENS = String.raw`^(?:[ \t\r\n,:\[\]{}]|${JSON_SCALAR})+$`;
const MASK_CLASSES: Readonly<Record<string, string>> = { 9: "[0-9]", A: "[A-Z]", a: "[a-z]", "*": "[0-9A-Za-z]" };

export function exactText(writer: Writer, operand: Operand): string {
  return writer.byCodePoint(writer.toText(operand));
}

/** The value as text to test. How an engine spells an array, bytes or an interval says nothing of what they hold. */
export function testedText(writer: Writer, operand: Operand): string {
  const { kind } = operand;
  if (kind === "nested" || kind === "binary" || kind === "interval") throw wrongType(operand, "text");
  return writer.toText(operand);
}

/** `text` is SQL that `toText` made. */
export function textMatches(writer: Writer, text: string, pattern: string, flavour = writer.regex): string {
  return writer.matches(text, writer.literal({ type: "text", value: translatePattern(pattern, flavour) }));
}

export function matches(writer: Writer, operand: Operand, pattern: string): string {
  const text = testedText(writer, operand);
  if (!operand.encoding || !writer.toUtf8Hex) return textMatches(writer, text, pattern);
  return textMatches(writer, writer.toUtf8Hex(text), pattern, { ...writer.regex, inHex: true });
}

function maskPattern(mask: string): string {
  const parts = mask.replace(/\\?[^]/gu, (part) => MASK_CLASSES[part] ?? escapePattern(part.replace(/^\\(?!$)/, "")));
  return `^${parts}$`;
}

export const TEXT_MACROS: Macros = {
  text: {
    takes: ["value"],
    help: "The value as text that compares and sorts by code point, trailing spaces included.",
    write: exactText,
  },
  folded: {
    takes: ["value"],
    help: "As `text`, in lower case.",
    write: (writer, value) => writer.byCodePoint(writer.lower(testedText(writer, value), value.encoding)),
  },
  folded_key: {
    takes: ["value"],
    help: "As `key`, for text whose letter case and outer spaces do not count.",
    write(writer, value) {
      const text = writer.lower(`trim(${testedText(writer, value)})`, value.encoding);
      return writer.digest?.(text) ?? writer.byCodePoint(text);
    },
  },
  length: {
    takes: ["value"],
    help: "The number of code points in the value.",
    write: (writer, value) => writer.length(testedText(writer, value), value.encoding),
  },
  matches: {
    takes: ["value", "pattern"],
    help: "Whether a regular expression matches anywhere in the value.",
    write: (writer, value, pattern) => matches(writer, value, textArgument(pattern)),
  },
  contains: {
    takes: ["value", "text"],
    help: "Whether the value holds the text.",
    write: (writer, value, text) => matches(writer, value, escapePattern(textArgument(text))),
  },
  starts_with: {
    takes: ["value", "text"],
    help: "Whether the value starts with the text.",
    write: (writer, value, text) => matches(writer, value, `^${escapePattern(textArgument(text))}`),
  },
  ends_with: {
    takes: ["value", "text"],
    help: "Whether the value ends with the text.",
    write: (writer, value, text) => matches(writer, value, `${escapePattern(textArgument(text))}$`),
  },
  fits_mask: {
    takes: ["value", "mask"],
    help: "Whether the whole value fits a mask, as in `matches_mask`.",
    write: (writer, value, mask) => matches(writer, value, maskPattern(textArgument(mask))),
  },
  is_date: {
    takes: ["value"],
    help: "Whether the value reads `YYYY-MM-DD` and the calendar has that day.",
    write: (writer, value) => matches(writer, value, `^${ISO_DATE}$`),
  },
  is_json: {
    takes: ["value"],
    help: "Whether the value is one JSON value, by RFC 8259.",
    // Each engine's parser lets some other tokens through, such as NaN.
    write: (writer, value) =>
      `CASE WHEN ${matches(writer, value, JSON_TOKENS)} THEN ${writer.nestsAsJson(writer.toText(value))} ELSE FALSE END`,
  },
};
