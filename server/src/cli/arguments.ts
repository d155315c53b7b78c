import { InvalidArgumentError } from "commander";
import { LIMITS } from "../limits";
import { grouped } from "../text/prose";
import { type DataDate, datesFrom, daysBetween, isDate } from "../time/dates";

export function parseDate(text: string): DataDate {
  if (isDate(text)) return text;
  throw new InvalidArgumentError("Write a day of the calendar, such as 2026-11-27.");
}

export function parseDates(text: string): DataDate[] {
  const [first, last = first, more] = text.split("..").map(parseDate) as [DataDate, ...DataDate[]];
  const days = daysBetween(first, last) + 1;
  if (more || days < 1) throw new InvalidArgumentError("Write a range as FIRST..LAST, with the earlier day first.");
  if (days > LIMITS.runDays) throw new InvalidArgumentError(`A range is at most ${grouped(LIMITS.runDays)} days.`);
  return datesFrom(first, last);
}

/** An instant with no zone is read as UTC, so that a run means the same on every machine. */
export function parseInstant(text: string): number {
  const [, day = "", time = "00:00", zone = "Z"] =
    /^(.{10})(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/.exec(text) ?? [];
  const epochMs = Date.parse(`${day}T${time}${zone}`);
  if (isDate(day) && !Number.isNaN(epochMs)) return epochMs;
  throw new InvalidArgumentError("Write an instant, such as 2026-11-27T08:00:00Z.");
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Write a whole number from ${least} to ${grouped(most)}.`);
  };
}

export function parseFailOn(text: string, earlier: readonly string[] = []): string[] {
  const outcomes = text.split(",").map((outcome) => outcome.trim().toLowerCase());
  if (outcomes.every((outcome) => ["warn", "no_data", "fail"].includes(outcome))) return [...earlier, ...outcomes];
  throw new InvalidArgumentError("Write warn, no_data, or both with a comma between them.");
}

export const REPORT_FORMATS = ["text", "json", "junit", "github", "html"] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

export interface ExtraReport {
  readonly format: ReportFormat;
  readonly file: string;
}

export function parseExtraReport(text: string, earlier: readonly ExtraReport[] = []): ExtraReport[] {
  const format = REPORT_FORMATS.find((name) => text.startsWith(`${name}=`) && text !== `${name}=`);
  if (format) return [...earlier, { format, file: text.slice(format.length + 1) }];
  throw new InvalidArgumentError(
    `Write a format and a file, such as html=report.html. Formats: ${REPORT_FORMATS.join(", ")}.`,
  );
}

export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
