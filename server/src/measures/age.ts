import Big from "big.js";
import { resolveColumn } from "../compile/names";
import type { Measurement } from "../judge/types";
import type { Name } from "../language/model/types";
import { counted } from "../base/text/prose";
import { endOfDay, momentAt } from "../base/time/zones";
import type { MeasureContext, MeasureKind, MeasureOf } from "./kind";
import { newestRequest, readNewest, upToNow } from "./newest";
import { findLack, onlyNullsVerdict } from "./no-value";

/** Rows that arrive while a run is under way, and clocks that differ a little, are not in the future. */
const CLOCK_SLACK_MS = 3_600_000;

/** How old a column's newest value is. It looks past the partition, which is empty just when the data is stale. */
export const age: MeasureKind<MeasureOf<"age">> = {
  statements: ({ column }, rows) => [
    { purpose: "value", scan: newestRequest(column, rows.acrossDates(), upToNow(rows)) },
  ],

  async measure({ column }, context) {
    const { rows, planner } = context;
    const { lastsUntil, later } = await readNewest(column, rows.acrossDates(), planner, upToNow(rows));
    const remarks = later > 0 ? await remarkOnLater(later, column, context) : {};
    const found: Measurement = { value: null, unit: "seconds", failed: null, tested: null, unknown: null, ...remarks };
    if (!lastsUntil) return { ...found, verdict: await withNoValue(column, context) };
    const elapsed = new Big(rows.now.epochMs).div(1000).minus(lastsUntil);
    return { ...found, value: elapsed.lt(0) ? "0" : elapsed.toFixed() };
  },
};

/** Values after a past data date are to be expected. Those in the future have no age, and so were not judged. */
async function remarkOnLater(
  later: number,
  column: Name,
  { rows, planner }: MeasureContext,
): Promise<Pick<Measurement, "notes" | "doubts">> {
  const { now, date, timezone } = rows;
  const clauses = [`${counted(later, "later value")} ignored`];
  if (now.epochMs === endOfDay(date, timezone).epochMs) return { notes: clauses };
  const bound = momentAt(upToNow(rows).epochMs + CLOCK_SLACK_MS, timezone);
  const { later: future } = await readNewest(column, rows.acrossDates(), planner, bound);
  return future > 0 ? { doubts: clauses } : { notes: clauses };
}

async function withNoValue(name: Name, { rows, planner, rule }: MeasureContext): Promise<Measurement["verdict"]> {
  const columns = rows.table && !rows.table.typeless ? [resolveColumn(name, [rows.table])] : [];
  const lack = await findLack(columns, rows.acrossDates(), planner);
  if (lack.cause === "only NULLs") return onlyNullsVerdict(lack.message, rule);
  // A feed that never arrived is as stale as a feed can be, so a `where` that leaves no rows fails too.
  return { outcome: "fail", message: `${name.text} has no value` };
}
