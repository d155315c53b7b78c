// What a cell looks like, before any form is known for its column.
import { quoteText } from "../../duckdb/text";
import { UNIT } from "./numbers";

/** What people and programs write for "no value". */
export const PLACEHOLDER =
  /^(n\/?a|n\.a\.|null|\(null\)|<na>|none|nil|nan|nat|[+-]?inf(inity)?|unknown|missing|tbd|\\N|[-–—?.]{1,3}|#(n\/a|div\/0!|value!|ref!|name\?|num!|null!))$/i;
const NUMBER = new RegExp(
  `^[-+−(]?(?:${UNIT} ?[-(]?)?\\.?\\d[\\d\\s.,'’]*(?:[eE][-+]?\\d+)?\\)?(?: ?${UNIT})?[-)]?$`,
  "u",
);
const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\\.?";
const DAYS = [
  "\\d\\d?[-/.] ?\\d\\d?[-/.] ?(?:\\d\\d){1,2}\\.?",
  "\\d{4}[-/.] ?\\d\\d?[-/.] ?\\d\\d?\\.?",
  `(?:\\d\\d?(?:st|nd|rd|th|\\.)?[-/ ]?|\\d{4}[-/ ])${MONTH}(?:[-/, ]{0,2}\\d{1,4})?`,
  `${MONTH}[-/ ] ?\\d{1,4}(?:st|nd|rd|th)?(?:[-/, ]{1,2}\\d{2,4})?`,
];
const DAY = `(?:[a-z]{3,9},? )?(?:${DAYS.join("|")})`;
const CLOCK = "\\d+:\\d\\d[\\d:.,]* ?(?:[ap]m)? ?[a-z]{0,4}(?:[-+][\\d:]+)?";
const DATE = new RegExp(`^${DAY}(?:(?:T|,? +)${CLOCK})?$`, "i");
const TIME = new RegExp(`^${CLOCK}$`, "i");
const LONGEST_VALUE = 80;

/** It is wider than the forms, so that text which none of them reads is still not ordered as text. */
export function looksLike(text: string): "number" | "date" | "time" | undefined {
  if (text.length > LONGEST_VALUE || !/\d/.test(text)) return undefined;
  if (DATE.test(text)) return "date";
  if (TIME.test(text)) return "time";
  // Two points in a row of short groups make a version or an address.
  return NUMBER.test(text) && !/\.\d\d?\.|\.\d+\.\d\d?$/.test(text) ? "number" : undefined;
}

/** As `100`, `<0.5`, `20 kg`, `12/2025`, `Q1 2026`, `2026年9月` or `1.0D+02`. Not a code such as `1a2b3c` or `INV-0042`. */
const STARTS_WITH_NUMBER =
  /^(?:\p{L}[\p{L}\d]?\.? )?[^\p{L}\d]{0,4}\d[\d.,/:'-]{0,20}(?:[^!-~].*|[^\d\s]{0,4}|[DEde][-+]\d+)$/u;
/** A day with its time in any spelling, or a week or a month of one digit, as `2026-W9`. */
const STARTS_WITH_DATE = new RegExp(`^${DAY}(?:$|[T\\s,:].*\\d)|^\\d{4}-?[WM]\\d$`, "i");
/** With the year first, text is in order after all. */
const YEAR_FIRST = /^\d{4}-\d\d(?:-[\w-]*)?$/;

/** Whether text is meant to be in another order than that of its characters. `UNORDERED` is that as SQL on `cell`. */
export const isUnordered = (text: string): boolean =>
  (STARTS_WITH_NUMBER.test(text) || STARTS_WITH_DATE.test(text)) && !YEAR_FIRST.test(text);
export const UNORDERED = unorderedSql(STARTS_WITH_NUMBER.source);
/** The same, but a number must have no letter beside it. */
export const UNORDERED_AMONG_WORDS = unorderedSql(String.raw`^[^\p{L}\d]*\d\P{L}*$`);

function unorderedSql(number: string): string {
  const pattern = quoteText(`${number}|${STARTS_WITH_DATE.source}`);
  return `regexp_matches(trim(cell), ${pattern}, 'i') AND NOT regexp_matches(cell, ${quoteText(YEAR_FIRST.source)})`;
}
