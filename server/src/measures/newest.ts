import Big from "big.js";
import { countWhere, onlyWhere } from "../compile/conditions";
import { about, type RowsSql } from "../compile/rows-sql";
import type { Operand } from "../dialects/dialect";
import { EngineError } from "../engines/engine";
import type { Name } from "../language/model/types";
import type { Planner } from "../plan/planner";
import type { ScanRequest } from "../plan/scans";
import { UserError } from "../base/text/location";
import { mapped, MappedText } from "../base/text/mapped";
import { counted } from "../base/text/prose";
import { DAY_MS } from "../base/time/dates";
import { dateAt, endOfDay, instantOfWallClock, type Moment, momentAt, startOfDay, UTC } from "../base/time/zones";

export interface Newest {
  /** Seconds since 1970. */
  readonly seconds: Big | undefined;
  /** The same, but a date lasts until its day ends. */
  readonly lastsUntil: Big | undefined;
  /** How many values were left out for not being before the bound. */
  readonly later: number;
}

export const TIME_FORMS = "Times must be ISO 8601, such as 2026-11-27 or 2026-11-27 08:00:00.";

/** With a bound, the last aggregate counts the values that are not before it. */
export function newestRequest(name: Name, rows: RowsSql, before?: Moment): ScanRequest {
  const column = rows.column(name);
  const aggregates = about(name, () => (isTyped(column, rows) ? ofTyped : ofText)(column, rows, before));
  return { rows, aggregates: aggregates.map(({ text }) => MappedText.standingFor(text, name.location)) };
}

/** On SQLite, even a column that is declared a timestamp holds text, in any zone. */
function isTyped(column: Operand, { dialect }: RowsSql): boolean {
  return dialect.unreadableTime(column) === undefined;
}

function ofTyped(column: Operand, { dialect, timezone }: RowsSql, before: Moment | undefined): MappedText[] {
  if (!before) return [mapped`max(${column.sql})`];
  // A date counts from the start of its day.
  const end = column.kind === "date" ? endOfDay(dateAt(before.epochMs - 1, timezone), timezone) : before;
  const isInTime = mapped`${dialect.during(column, startOfDay("0001-01-02", UTC), end)}`;
  return [mapped`max(${onlyWhere(isInTime, column.sql)})`, countWhere(mapped`NOT ${isInTime}`, dialect)];
}

function ofText(column: Operand, rows: RowsSql, before: Moment | undefined): MappedText[] {
  const { dialect } = rows;
  const isDay = mapped`${rows.macro("length", { ...column, kind: "text" })} = ${String("2026-11-27".length)}`;
  const { zoned = "NULL", wallClock = "NULL" } = dialect.epochSeconds(column);
  const bounds = before ? [before.epochMs, Date.parse(`${before.local}Z`)] : [];
  const isInTime = [zoned, wallClock].map(
    (seconds, index) => before && mapped`${seconds} < ${String(bounds[index]! / 1000)}`,
  );
  return [
    mapped`max(${onlyWhere(isInTime[0], zoned)})`,
    mapped`max(${onlyWhere(isInTime[1], wallClock)})`,
    countWhere(dialect.unreadableTime(column) ?? "1 = 0", dialect),
    mapped`max(${onlyWhere(isDay, onlyWhere(isInTime[1], wallClock))})`,
    ...(before ? [countWhere(mapped`NOT coalesce(${isInTime[0]!}, ${isInTime[1]!})`, dialect)] : []),
  ];
}

export async function readNewest(name: Name, rows: RowsSql, planner: Planner, before?: Moment): Promise<Newest> {
  if (rows.table?.typeless) return { seconds: undefined, lastsUntil: undefined, later: 0 };
  const cells = (await planner.ask(newestRequest(name, rows, before))).map(({ cell }) => cell);
  const later = before ? Number(cells.at(-1)) : 0;
  const fromWallClock = (seconds: Big): Big => {
    const whole = Math.floor(seconds.toNumber()) * 1000;
    return seconds.plus((instantOfWallClock(whole, rows.timezone) - whole) / 1000);
  };
  const endOf = (day: Big): Big => fromWallClock(day.plus(DAY_MS / 1000));
  const column = rows.column(name);
  if (isTyped(column, rows)) {
    const read = cells[0] ? secondsOf(cells[0], name) : undefined;
    const seconds = read && (column.kind === "timestamptz" ? read : fromWallClock(read));
    return { seconds, lastsUntil: read && column.kind === "date" ? endOf(read) : seconds, later };
  }
  const [zoned, wallClock, unreadable, day] = cells;
  if (unreadable !== "0") {
    await failOnOddCell(name, rows, planner);
    const count = counted(Number(unreadable), "value");
    throw new UserError(`"${name.text}" has ${count} that cannot be read as a time. ${TIME_FORMS}`, name.location);
  }
  const candidates = [zoned ? [new Big(zoned)] : [], wallClock ? [fromWallClock(new Big(wallClock))] : []].flat();
  const latest = (moments: readonly Big[]): Big | undefined => [...moments].sort((a, b) => b.cmp(a))[0];
  return {
    seconds: latest(candidates),
    lastsUntil: latest([...candidates, ...(day ? [endOf(new Big(day))] : [])]),
    later,
  };
}

/** Asked for the value of a file's odd cell, the engine fails with its line. */
async function failOnOddCell(name: Name, rows: RowsSql, planner: Planner): Promise<void> {
  if (!rows.table?.oddCellTest) return;
  const value = MappedText.standingFor(`max(${rows.column(name).sql})`, name.location);
  await planner.ask({ rows, aggregates: [value] }).catch((error: unknown) => {
    if (!(error instanceof EngineError && error.details.isOnlyUnordered)) throw error;
  });
}

/** Reads a cell as if it were UTC, which a zoned one is. */
function secondsOf(cell: string, { text, location }: Name): Big {
  const [, day, time = "00:00:00", fraction = ""] = /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d)(\.\d+)?)?/.exec(cell) ?? [];
  const epochMs = Date.parse(`${day}T${time}Z`);
  if (Number.isNaN(epochMs))
    throw new UserError(`The newest value of "${text}" is not a day of the calendar.`, location);
  return new Big(epochMs / 1000).plus(`0${fraction}`);
}

/** The bound that lets in everything up to now. At the end of a day, that moment itself is the next day's. */
export function upToNow({ now, date, timezone }: RowsSql): Moment {
  if (now.epochMs === endOfDay(date, timezone).epochMs) return now;
  return momentAt(Math.floor(now.epochMs / 1000) * 1000 + 1000, timezone);
}
