import Big from "big.js";
import { ISO_DATE, ISO_TIME } from "../../dialects/times";

const TIME = new RegExp(`^${ISO_DATE}(?:${ISO_TIME}(?: UTC)?)?$`);
const PARTS = /^(.{10})(?:.(.{5})(:\d\d)?(\.\d+)? ?(?:([+-])(\d\d):?(\d\d)?)?)?/;

/** ISO 8601 text in one form, in UTC, that sorts by instant. Null for any other text. */
export function sortableTime(text: string): string | null {
  if (!TIME.test(text)) return null;
  const [, day, clock = "00:00", seconds = ":00", fraction = "", sign, hours, minutes = "0"] = PARTS.exec(text) ?? [];
  const offsetMs = sign ? Number(`${sign}60000`) * (Number(hours) * 60 + Number(minutes)) : 0;
  const written = `${day}T${clock}`;
  const utc = offsetMs === 0 ? written : new Date(Date.parse(`${written}Z`) - offsetMs).toISOString().slice(0, 16);
  // An offset can carry a time past the year 9999.
  return (utc.startsWith("+") ? written : utc) + seconds + fraction.replace(/\.?0*$/, "");
}

/** In decimals, so that 0.15 is a multiple of 0.05. SQLite writes an infinity as `Inf`. */
export function remainder(dividend: string, divisor: string): string | null {
  const hasNone = [dividend, divisor].some((text) => text.endsWith("Inf")) || Number(divisor) === 0;
  return hasNone ? null : decimalOf(dividend).mod(decimalOf(divisor)).toString();
}

/** Past 15 digits, a float's fraction is noise: 1.1 * 100 is 110.00000000000001. */
function decimalOf(text: string): Big {
  return new Big(Number.isInteger(Number(text)) ? text : Number(text).toPrecision(15));
}
