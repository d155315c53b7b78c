import { type ExportFormat, exportRows } from "../../workspace/export";
import { failedRows } from "../../run/failed-rows";
import { findRule } from "../../run/selection";
import { Sources } from "../../catalog/sources";
import type { DataDate } from "../../base/time/dates";
import { openPaths } from "../open";
import { writeOutput } from "../output";
import { savedBatches } from "../saved-rows";
import { interruption } from "../terminal";

interface Options {
  readonly date?: DataDate;
  readonly now?: number;
  readonly env?: string;
  readonly saved?: true;
  readonly history?: string;
  readonly format: ExportFormat;
  readonly output?: string;
}

export async function main(id: string, { date, now, env, saved, history, format, output }: Options): Promise<number> {
  const { root, project } = openPaths([], env);
  const rule = findRule(project, id);
  const sources = new Sources({ root });
  try {
    const batches = saved
      ? savedBatches(project, root, rule, date, history)
      : failedRows(project, sources, rule, { date, nowMs: now, signal: interruption() });
    await writeOutput(exportRows(batches, format), output);
    return 0;
  } finally {
    await sources.close();
  }
}
