import { UserError } from "../../base/errors";
import { LIMITS } from "../../base/limits";
import { tableSql } from "../../compile/names";
import { DIALECTS } from "../../dialects";
import type { RowBatch } from "../../engines/engine";
import { calendarPeriodOf } from "../../language/model/data-date";
import type { TableRef } from "../../protocol/sources";
import type { OpenProject } from "../open-project";
import { loadCatalogs, sourceOf } from "./catalogs";

/** The first rows of a table, in the engine's own order. */
export async function* previewRows(project: OpenProject, ref: TableRef, signal: AbortSignal): AsyncIterable<RowBatch> {
  const { model, sources } = project;
  const source = sourceOf(project, ref.source);
  const owner = source.ownerOf(ref.table);
  const [problem] = owner && !source.find(ref.table) ? await loadCatalogs(project, [owner]) : [];
  const table = source.find(ref.table);
  if (!owner || !table) throw new UserError(problem?.message ?? `There is no table ${ref.table}.`);
  const engine =
    "rules" in owner
      ? sources.forFiles(model, calendarPeriodOf(owner, Date.now()), owner)
      : sources.forConnection(owner);
  yield* engine.query(`SELECT * FROM ${tableSql(table, DIALECTS[source.schema.dialect])} LIMIT ${LIMITS.previewRows}`, {
    signal,
  });
}
