import { Temporal } from "temporal-polyfill";
import { cached } from "../base/text/groups";
import { DAY_MS } from "../base/time/dates";
import { UTC } from "../base/time/zones";
import type { Shifts } from "./spelling";

const YEARS_AHEAD = 30;

/** A zone's offsets from UTC, which lead from an instant to its wall clock. */
export interface ZoneOffsets extends Shifts {
  /** In the letter case that engines know. */
  readonly name: string;
}

const known = new Map<string, ZoneOffsets>();

/** From 1970 until well after now, for engines that have no zone data of their own. */
export function zoneOffsets(zone: string, nowMs: number): ZoneOffsets {
  if (zone === UTC) return { name: UTC, changes: [], shifts: [0] };
  const year = Math.floor(nowMs / (365 * DAY_MS));
  return cached(known, `${zone} ${year}`, () => offsetsUntil(zone, (year + YEARS_AHEAD) * 365 * DAY_MS));
}

function offsetsUntil(zone: string, untilMs: number): ZoneOffsets {
  const start = Temporal.Instant.fromEpochMilliseconds(0).toZonedDateTimeISO(zone);
  const changes: number[] = [];
  const offsets = [start.offsetNanoseconds / 1e9];
  let change = start.getTimeZoneTransition("next");
  for (; change && change.epochMilliseconds < untilMs; change = change.getTimeZoneTransition("next")) {
    changes.push(change.epochMilliseconds / 1000);
    offsets.push(change.offsetNanoseconds / 1e9);
  }
  return { name: start.timeZoneId, changes, shifts: offsets };
}

/** The offsets before and after each change of the clocks. */
function turns({ changes, shifts }: ZoneOffsets): { at: number; before: number; after: number }[] {
  return changes.map((at, index) => ({ at, before: shifts[index] ?? 0, after: shifts[index + 1] ?? 0 }));
}

/** From a wall clock to an instant: the `first` or the `last` at which the clocks showed it. */
export function toInstants(zone: ZoneOffsets, pass: "first" | "last"): Shifts {
  return {
    changes: turns(zone).map(({ at, before, after }) => at + (pass === "first" ? Math.max(before, after) : after)),
    shifts: zone.shifts.map((offset) => -offset),
  };
}

/**
 * To a line of time that has room both for the hours that the clocks repeat and for those that they skip, so that no
 * two instants meet on it, and no two wall clocks. A wall clock that was shown twice meets its first instant.
 */
export function toOneLine(zone: ZoneOffsets): { readonly ofInstants: Shifts; readonly ofWallClocks: Shifts } {
  let total = 0;
  const repeated = [0, ...turns(zone).map(({ before, after }) => (total += Math.max(0, before - after)))];
  return {
    ofInstants: { changes: zone.changes, shifts: repeated.map((sum, index) => sum + (zone.shifts[index] ?? 0)) },
    ofWallClocks: { changes: turns(zone).map(({ at, before }) => at + before), shifts: repeated },
  };
}
