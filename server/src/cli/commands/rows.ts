import type { Day } from "../../base/time/dates";
import { findRule } from "../../run/selection";
import { Workspace } from "../../workspace";
import { type ExportFormat, exportRows } from "../../workspace/export";
import { openPaths } from "../open";
import { writeOutput } from "../output";
import { savedBatches } from "../saved-rows";
import { interruption } from "../terminal";

interface Options {
  readonly date?: Day;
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
  const workspace = new Workspace({ root });
  try {
    const batches = saved
      ? savedBatches(workspace.history(project, history), rule, date)
      : (await workspace.failedRows(project, rule, { date, isDateGiven: true, nowMs: now }, interruption())).batches;
    await writeOutput(exportRows(batches, format), output);
    return 0;
  } finally {
    await workspace.close();
  }
}
