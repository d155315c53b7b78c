import { Period } from "../../base/time/period";
import type { Dataset } from "./types";

/** A dataset's own period, as far as the calendar tells it. Only a query finds that of `date: latest`. */
export function calendarPeriodOf({ timezone, date }: Dataset, nowMs: number): Period {
  return Period.at(nowMs, timezone).plus(date === "yesterday" ? -1 : 0);
}
