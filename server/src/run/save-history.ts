import { removeOldRows } from "../history/saved-rows";
import { projectPath } from "../project/disk/files";
import type { Severity } from "../base/text/location";
import { messageOf } from "../base/text/prose";
import type { Run } from "./options";
import type { ReportedDiagnostic } from "./report";
import type { Selected } from "./selection";
import type { ProjectHistory } from "../history/project-history";

/** Writes what the run measured. Gives what went wrong with history, in writing or in reading. */
export async function saveHistory(
  run: Run,
  history: ProjectHistory,
  selected: readonly Selected[],
): Promise<ReportedDiagnostic[]> {
  const { store, root } = history;
  const about = (path: string, severity: Severity, message: string): ReportedDiagnostic => ({
    ...{ file: projectPath(root, path), line: 1, column: 1, endLine: 1, endColumn: 1 },
    ...{ severity, code: "history", message },
  });
  const unsaved: ReportedDiagnostic[] = [];
  try {
    if (run.options.record !== false) {
      await store.save();
      removeOldRows(store.folder, run.nowMs);
    }
  } catch (error) {
    // Where a lost sample cannot be measured again, its rule would never have a baseline, and so never block.
    const rules = selected
      .flatMap((one) => one.rules)
      .filter(({ active, judging }) => active && judging.check !== "numeric");
    const severity = rules.every((rule) => history.seriesOf(rule).canBackfill) ? "warning" : "error";
    const advice = "Give --history a folder that can be written, or run with --no-record.";
    unsaved.push(about(store.folder, severity, `This run could not be recorded: ${messageOf(error)}. ${advice}`));
  }
  return [...[...store.faults.values()].map(({ path, message }) => about(path, "warning", message)), ...unsaved];
}
