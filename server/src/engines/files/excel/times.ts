import { getFormatInfo, tokenize, TOKEN_DURATION } from "numfmt";
import { DAY_MS } from "../../../base/time/dates";

/** What a number format shows a number as. A `date` may have a time. */
export type Shown = "date" | "time" | "duration";

const [EPOCH_1900, EPOCH_1904] = [Date.UTC(1899, 11, 30), Date.UTC(1904, 0, 1)];
const YEAR_10000 = Date.UTC(10_000, 0, 1);
const YEAR_1 = new Date("0001-01-01T00:00Z").getTime();
/** Excel counts 29 February 1900, which there never was. */
const FALSE_LEAP_DAY = 60;

/** Formats that a workbook names only by number. Those past 22, but for 45 to 47, are East Asian and Thai. */
const BUILT_IN: readonly (readonly [Shown, readonly number[]])[] = [
  ["date", [14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58, 71, 72, 73, 74, 77, 81]],
  ["time", [18, 19, 20, 21, 32, 33, 34, 35, 45, 47, 55, 56, 75, 76, 78, 80]],
  ["duration", [46, 79]],
];

export function shownBy(id: number, code: string | undefined): Shown | undefined {
  if (code === undefined) return BUILT_IN.find(([, ids]) => ids.includes(id))?.[0];
  const { type } = getFormatInfo(code);
  if (type !== "date" && type !== "datetime" && type !== "time") return undefined;
  if (tokenize(code).some((token) => token.type === TOKEN_DURATION)) return "duration";
  return type === "time" ? "time" : "date";
}

/** A count of days as ISO text, to the millisecond, which is as fine as Excel goes. Undefined if it is on no calendar. */
export function timeText(days: number, shown: Shown, is1904: boolean): string | undefined {
  const ms = Math.round(days * DAY_MS);
  // A format that shows only the time may hide a date, or the whole days of a duration.
  const isDuration = shown === "duration" || (shown === "time" && days < 366);
  const missingDay = !is1904 && days >= 1 && days < FALSE_LEAP_DAY ? DAY_MS : 0;
  const instant = (is1904 ? EPOCH_1904 : EPOCH_1900) + missingDay + ms;
  if (!(instant >= YEAR_1 && instant < YEAR_10000)) return undefined;
  return isDuration ? durationText(ms) : storedTimeText(new Date(instant).toISOString(), "date");
}

/** A time that is stored as ISO text. A sheet has no zones, though some programs write a `Z`. */
export function storedTimeText(iso: string, shown: Shown | undefined): string {
  const text = iso.replace(/^T|(\.0+)?Z?$/g, "").replace("T", " ");
  const isTime = (shown === "time" || shown === "duration") && /^1899-12-3[01] /.test(text);
  return isTime ? text.slice("1899-12-30 ".length) : text.replace(/ 00:00(:00)?$/, "");
}

function durationText(ms: number): string {
  const hours = String(Math.floor(Math.abs(ms) / 3_600_000)).padStart(2, "0");
  const rest = new Date(Math.abs(ms))
    .toISOString()
    .slice(-11, -1)
    .replace(/\.000$/, "");
  return `${ms < 0 ? "-" : ""}${hours}${rest}`;
}
