/** A calendar day, as `2026-11-27`. These sort as text. */
export type DataDate = string;

export const DAY_MS = 86_400_000;
/** The lower bound of a range that has none. Its start is in the year 1 in every zone. */
export const FIRST_DATE = "0001-01-03";

export function isDate(text: string): boolean {
  if (!/^\d{4}-\d\d-\d\d$/.test(text)) return false;
  const midnight = Date.parse(text);
  return !Number.isNaN(midnight) && utcDate(midnight) === text;
}

export function utcDate(epochMs: number): DataDate {
  return new Date(epochMs).toISOString().slice(0, 10);
}

export function addDays(date: DataDate, days: number): DataDate {
  return utcDate(Date.parse(date) + days * DAY_MS);
}

export function daysBetween(from: DataDate, to: DataDate): number {
  return (Date.parse(to) - Date.parse(from)) / DAY_MS;
}

/** Both ends are included. */
export function datesFrom(first: DataDate, last: DataDate): DataDate[] {
  return Array.from({ length: daysBetween(first, last) + 1 }, (_, offset) => addDays(first, offset));
}
