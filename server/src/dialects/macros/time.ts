import { Temporal } from "temporal-polyfill";
import { isTemporal } from "../../sql/catalog";
import { UserError } from "../../text/location";
import { DAY_MS } from "../../time/dates";
import { instantOfWallClock, UTC } from "../../time/zones";
import type { Operand } from "../dialect";
import { zoneOffsets } from "../offsets";
import { ISO_DATE, ISO_TIME } from "../times";
import { type Macros, numberArgument, surely, textArgument, type Writer } from "./definition";

/** A condition that is either settled before the query runs, or SQL. */
type Fact = boolean | string;

/** A date or time as seconds since 1970, which are NULL when it cannot be read. */
interface Reading {
  /** An instant if `zoned`, else a wall clock read as if it were in UTC. */
  readonly seconds: string;
  readonly zoned: Fact;
  /** What the dataset's clocks show. */
  readonly clock: string;
  readonly isDay: Fact;
}

const DAYS_FROM_A_MONDAY_TO_1970 = 719_162;

function choose(fact: Fact, ifTrue: string, ifFalse: string): string {
  if (typeof fact === "boolean") return fact ? ifTrue : ifFalse;
  return ifTrue === ifFalse ? ifTrue : `CASE WHEN ${fact} THEN ${ifTrue} ELSE ${ifFalse} END`;
}

function both(a: Fact, b: Fact): Fact {
  if (a === false || b === true) return a;
  return b === false || a === true ? b : `${a} AND ${b}`;
}

function either(a: Fact, b: Fact): Fact {
  if (a === true || b === false) return a;
  return b === true || a === false ? b : `${a} OR ${b}`;
}

function constant(writer: Writer, epochMs: number, isDay = false, finerDigits = ""): Reading {
  if (!(epochMs >= Date.parse("0001-01-01") - DAY_MS && epochMs <= Date.parse("9999-12-31") + 2 * DAY_MS)) {
    throw new UserError("The duration reaches outside the years 1 to 9999.");
  }
  const offsetMs =
    writer.timezone === UTC
      ? 0
      : Temporal.Instant.fromEpochMilliseconds(epochMs).toZonedDateTimeISO(writer.timezone).offsetNanoseconds / 1e6;
  const seconds = (ms: number): string => {
    const whole = writer.literal({ type: "number", value: String(ms / 1000) });
    return finerDigits ? `(${whole} + 0.${finerDigits})` : whole;
  };
  return { seconds: seconds(epochMs), zoned: true, clock: seconds(epochMs + offsetMs), isDay };
}

function readLiteral(writer: Writer, text: string): Reading {
  if (!new RegExp(`^${ISO_DATE}(?:${ISO_TIME})?$`).test(text)) {
    throw new UserError(`'${text}' is not a date or time. Write it as 2026-11-27 or 2026-11-27 08:30:00.`);
  }
  const [, time = "00:00", fraction, zone] = /^.{10}(?:.([\d:]+)(?:\.(\d{1,6})\d*)? ?(.+)?)?$/.exec(text)!;
  const offset = zone === undefined || zone === "Z" ? "Z" : zone.replace(":", "").padEnd(5, "0");
  const parsed = Date.parse(`${text.slice(0, 10)}T${time}${offset}`);
  return constant(writer, zone ? parsed : instantOfWallClock(parsed, writer.timezone), text.length === 10, fraction);
}

function toWallClock(writer: Writer, seconds: string): string {
  if (writer.timezone === UTC) return seconds;
  const { name, changes, offsets } = zoneOffsets(writer.timezone, writer.now.epochMs);
  return changes.length === 0 ? `(${seconds} + ${offsets[0]})` : writer.toWallClock(seconds, name, writer.now.epochMs);
}

function read(writer: Writer, operand: Operand): Reading {
  if (operand.literal) return readLiteral(writer, textArgument(operand));
  const iso = writer.isoText(operand);
  const seconds = iso ? `CASE WHEN ${iso.readable} THEN ${iso.seconds} END` : writer.typedSeconds(operand);
  const zoned = iso?.hasZone ?? operand.kind === "timestamptz";
  const isDay = iso ? `${writer.length(iso.text)} = 10` : operand.kind === "date";
  return {
    seconds,
    zoned,
    isDay,
    clock: zoned === false ? seconds : choose(zoned, toWallClock(writer, seconds), seconds),
  };
}

/** Two instants are taken as they are. Otherwise both go by the dataset's clocks. */
function difference(from: Reading, to: Reading): string {
  return choose(both(from.zoned, to.zoned), `(${to.seconds} - ${from.seconds})`, `(${to.clock} - ${from.clock})`);
}

function day(writer: Writer, { clock }: Reading): string {
  return `floor(${writer.toDouble(clock)} / 86400)`;
}

export function secondsBetween(writer: Writer, from: Operand, to: Operand): string {
  return difference(read(writer, from), read(writer, to));
}

/** Seconds that sort as the values do, and are equal where the two columns' values are. */
export function timeKey(writer: Writer, operand: Operand, other = operand): string {
  const reading = read(writer, operand);
  return reading.zoned === true && read(writer, other).zoned === true ? reading.seconds : reading.clock;
}

export const TIME_MACROS: Macros = {
  seconds: {
    takes: ["time", "other?"],
    help: "A date or time as seconds that sort and subtract, also against those of another column. NULL if unreadable.",
    write: timeKey,
  },
  instant: {
    takes: ["time"],
    help: "As `seconds`, but text with a zone is an instant, so that a change of the clocks makes no gap.",
    write: (writer, time) => read(writer, time).seconds,
  },
  seconds_between: {
    takes: ["from", "to"],
    help: "The seconds from one date or time to another.",
    write: secondsBetween,
  },
  after_now: {
    takes: ["time", "shift?"],
    help: "The seconds by which a time is later than now, or than now moved forward by a duration.",
    write(writer, time, shift?: Operand) {
      const shiftMs = shift ? Math.round(Number(numberArgument(shift)) * 1000) : 0;
      return difference(constant(writer, writer.now.epochMs + shiftMs), read(writer, time));
    },
  },
  is_recent: {
    takes: ["time", "duration"],
    help: "Whether a time is at most that long before now. A date counts for its whole day. Never NULL.",
    write(writer, time, duration) {
      const limit = constant(writer, writer.now.epochMs - Math.round(Number(numberArgument(duration)) * 1000));
      return inOrder(writer, limit, read(writer, time));
    },
  },
  in_order: {
    takes: ["earlier", "later"],
    help: "Whether one time is not after another. If either is a date, their days are compared. Never NULL.",
    write: (writer, earlier, later) => inOrder(writer, read(writer, earlier), read(writer, later)),
  },
  day: {
    takes: ["time"],
    help: "The number of the day, from 1970, that a time falls on in the dataset's zone.",
    write: (writer, time) => day(writer, read(writer, time)),
  },
  weekday: {
    takes: ["time"],
    help: "The day of the week in the dataset's zone: 1 for Monday to 7 for Sunday.",
    write: (writer, time) =>
      `((${writer.toInteger(day(writer, read(writer, time)))} + ${DAYS_FROM_A_MONDAY_TO_1970}) % 7 + 1)`,
  },
  is_timestamp: {
    takes: ["value"],
    help: "Whether the value is a date with a time of day, by its type or as ISO 8601 text. Never NULL.",
    write(writer, value) {
      const written = (value.kind === "text" || isTemporal(value.kind)) && writer.toWrittenText?.(value);
      const { seconds, isDay } = read(writer, written ? { sql: written, kind: "text" } : value);
      return surely(choose(isDay, "FALSE", `${seconds} IS NOT NULL`));
    },
  },
};

function inOrder(writer: Writer, earlier: Reading, later: Reading): string {
  const byDay = `${day(writer, earlier)} <= ${day(writer, later)}`;
  return surely(choose(either(earlier.isDay, later.isDay), byDay, `${difference(earlier, later)} >= 0`));
}
