import { UserError } from "../errors";
import { LIMITS } from "../limits";
import { grouped } from "../text/prose";
import { datesFrom, type Day, daysBetween, isDate } from "./dates";

export function parseDate(text: string): Day {
  if (isDate(text)) return text;
  throw new UserError("usage", "Write a day of the calendar, such as 2026-11-27.");
}

export function parseDates(text: string): Day[] {
  const [first, last = first, more] = text.split("..").map(parseDate) as [Day, ...Day[]];
  const days = daysBetween(first, last) + 1;
  if (more || days < 1) throw new UserError("usage", "Write a range as FIRST..LAST, with the earlier day first.");
  if (days > LIMITS.runDays) throw new UserError("limit", `A range is at most ${grouped(LIMITS.runDays)} days.`);
  return datesFrom(first, last);
}

/** An instant with no zone is read as UTC, so that a run means the same on every machine. */
export function parseInstant(text: string): number {
  const [, day = "", time = "00:00", zone = "Z"] =
    /^(.{10})(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/.exec(text) ?? [];
  const epochMs = Date.parse(`${day}T${time}${zone}`);
  if (isDate(day) && !Number.isNaN(epochMs)) return epochMs;
  throw new UserError("usage", "Write an instant, such as 2026-11-27T08:00:00Z.");
}
