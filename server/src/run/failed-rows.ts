import type { RowBatch } from "../engines/engine";
import { kindOf } from "../measures";
import type { Project, Rule } from "../language/model/types";
import { UserError } from "../base/text/location";
import type { DataDate } from "../base/time/dates";
import { DatasetReader } from "./reader";
import { Session, type SessionOptions } from "./session";
import type { Sources } from "../catalog/sources";

export interface RowsOptions extends Omit<SessionOptions, "dates"> {
  /** Left out, the dataset's own. */
  readonly date?: DataDate;
}

/** All of a rule's failed rows, read no faster than they are asked for. There is always at least one batch. */
export async function* failedRows(
  project: Project,
  sources: Sources,
  rule: Rule,
  options: RowsOptions = {},
): AsyncIterable<RowBatch> {
  const session = new Session(project, sources, { ...options, dates: options.date ? [options.date] : undefined });
  const reader = new DatasetReader(session, rule.dataset, [rule]);
  const [date] = await reader.dates();
  yield* failedRowsOn(reader, rule, date!);
}

export async function* failedRowsOn(
  reader: DatasetReader,
  rule: Rule,
  date: DataDate,
  limit?: number,
): AsyncIterable<RowBatch> {
  const context = await reader.contextFor(rule, date);
  const kind = kindOf(rule.measure!);
  if (!kind.failedRows) throw new UserError(`${rule.id} measures a value, so it has no failed rows.`, rule.location);
  const { table } = context.rows;
  // `match` reads both sides again to compare their values.
  const shown = rule.measure?.kind === "match" ? context : { ...context, queries: context.queries.forShowing() };
  if (table?.typeless && !kind.needsNoTypes && !(await reader.measure(rule, date)).failed)
    yield { columns: table.columns, rows: [] };
  else yield* kind.failedRows(rule.measure!, shown, limit);
}
