import Big from "big.js";
import type { Measurement } from "../judge/types";
import { counted } from "../text/prose";
import type { MeasureKind, MeasureOf } from "./kind";
import { newestRequest, readNewest, upToNow } from "./newest";

/** How old a column's newest value is. It looks past the partition, which is empty just when the data is stale. */
export const age: MeasureKind<MeasureOf<"age">> = {
  statements: ({ column }, rows) => [
    { purpose: "value", scan: newestRequest(column, rows.acrossDates(), upToNow(rows)) },
  ],

  async measure({ column }, { rows, planner }) {
    const { seconds, later } = await readNewest(column, rows.acrossDates(), planner, upToNow(rows));
    const notes = later > 0 ? [`${counted(later, "later value")} ignored`] : [];
    const found: Measurement = { value: null, unit: "seconds", failed: null, tested: null, unknown: null, notes };
    if (!seconds) return { ...found, verdict: { outcome: "fail", message: `${column.text} has no value` } };
    const elapsed = new Big(rows.now.epochMs).div(1000).minus(seconds);
    return { ...found, value: elapsed.lt(0) ? "0" : elapsed.toFixed() };
  },
};
