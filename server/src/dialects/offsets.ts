import { Temporal } from "temporal-polyfill";
import { DAY_MS } from "../time/dates";

const YEARS_AHEAD = 30;

/** A zone's offsets from UTC in seconds. `offsets[n]` holds until `changes[n]`, and the last one after that. */
export interface ZoneOffsets {
  /** In the letter case that engines know. */
  readonly name: string;
  readonly changes: readonly number[];
  readonly offsets: readonly number[];
}

const known = new Map<string, ZoneOffsets>();

/** From 1970 until well after now, for engines that have no zone data of their own. */
export function zoneOffsets(zone: string, nowMs: number): ZoneOffsets {
  const year = Math.floor(nowMs / (365 * DAY_MS));
  const cached = known.get(`${zone} ${year}`);
  if (cached) return cached;

  const untilMs = (year + YEARS_AHEAD) * 365 * DAY_MS;
  const start = Temporal.Instant.fromEpochMilliseconds(0).toZonedDateTimeISO(zone);
  const changes: number[] = [];
  const offsets = [start.offsetNanoseconds / 1e9];
  let change = start.getTimeZoneTransition("next");
  for (; change && change.epochMilliseconds < untilMs; change = change.getTimeZoneTransition("next")) {
    changes.push(change.epochMilliseconds / 1000);
    offsets.push(change.offsetNanoseconds / 1e9);
  }
  const table = { name: start.timeZoneId, changes, offsets };
  known.set(`${zone} ${year}`, table);
  return table;
}
