import { cached } from "../base/text/groups";
import { isDate } from "../base/time/dates";
import { instantOfWallClock, momentAt, UTC } from "../base/time/zones";

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(?:\.(\d{1,12}))?(Z|[+-]\d\d(?::?\d\d)?)?)?$/;
const TIME_OF_DAY = /^(\d\d:\d\d)(:\d\d)?(?:\.(\d{1,12}))?$/;
// Zones change their offset only on the quarter hour.
const QUARTER_MS = 900_000;
const REMEMBERED_QUARTERS = 500_000;

function fractionOf(digits: string | undefined): string {
  const kept = digits?.replace(/0+$/, "");
  return kept ? `.${kept}` : "";
}

export function timeOfDay(cell: string): string {
  const [, minute, second = ":00", digits] = TIME_OF_DAY.exec(cell) ?? [];
  return minute === undefined ? cell : minute + second + fractionOf(digits);
}

/**
 * Writes dates and timestamps as the clocks of `zone` show them, with midnight as the bare date.
 * Those with no zone of their own are in `writtenIn`. Text that is no time stays as it is.
 */
export function timeWriter(writtenIn: string, zone: string): (cell: string) => string {
  const toInstant = remembered((wallMs) => instantOfWallClock(wallMs, writtenIn));
  const toWallClock = remembered((epochMs) => Date.parse(`${momentAt(epochMs, zone).local}Z`));
  const fromWallClock = remembered((wallMs) => instantOfWallClock(wallMs, zone));
  const write = (day: string, time: string): string => (time === "00:00:00" ? day : `${day} ${time}`);

  return (cell) => {
    const [, day, minute = "00:00", second = ":00", digits, offset] = ISO_TIME.exec(cell) ?? [];
    if (day === undefined) return cell;
    const isInZone = offset === undefined ? writtenIn === zone : zone === UTC && offsetMs(offset) === 0;
    if (isInZone) return write(day, minute + second + fractionOf(digits));
    const writtenMs = Date.parse(`${day}T${minute}${second}Z`);
    if (Number.isNaN(writtenMs) || (day.slice(8) > "28" && !isDate(day))) return cell;
    const epochMs = offset === undefined ? toInstant(writtenMs) : writtenMs - offsetMs(offset);
    const wallMs = toWallClock(epochMs);
    const [wallDay, wallTime] = new Date(wallMs).toISOString().slice(0, -".000Z".length).split("T");
    // When clocks go back they show one time twice, for two instants.
    return write(wallDay!, wallTime + fractionOf(digits)) + (fromWallClock(wallMs) === epochMs ? "" : " again");
  };
}

function offsetMs(offset: string): number {
  if (offset === "Z") return 0;
  const minutes = Number(offset.slice(1, 3)) * 60 + (offset.length > 3 ? Number(offset.slice(-2)) : 0);
  return (offset.startsWith("-") ? -minutes : minutes) * 60_000;
}

/** Asking a zone costs more than all the rest of a row. */
function remembered(shift: (ms: number) => number): (ms: number) => number {
  const shifts = new Map<number, number>();
  return (ms) => {
    const start = Math.floor(ms / QUARTER_MS) * QUARTER_MS;
    if (shifts.size === REMEMBERED_QUARTERS) shifts.clear();
    return ms + cached(shifts, start, () => shift(start) - start);
  };
}
