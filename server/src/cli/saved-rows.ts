import type { RowBatch } from "../engines/engine";
import type { Project, Rule } from "../language/model/types";
import { ProjectHistory } from "../history/project-history";
import { savedDates, savedRows } from "../run/saved-rows";
import { UserError } from "../base/text/location";
import { counted } from "../base/text/prose";
import type { DataDate } from "../base/time/dates";

/** The rows that `rows --saved` prints: those of a date, or of the newest date that has any. */
export async function* savedBatches(
  project: Project,
  root: string,
  rule: Rule,
  given?: DataDate,
  folder?: string,
): AsyncIterable<RowBatch> {
  const dates = savedDates(project, root, rule, folder);
  const date = given ?? dates[0];
  const kept = date === undefined ? undefined : savedRows(project, root, rule, date, folder);
  if (kept) {
    if (given === undefined) process.stderr.write(`These rows were saved for ${date}.\n`);
    if (kept.isCut)
      process.stderr.write(
        `More rows failed, but only the first ${counted(kept.rows.length, "row")} could be saved.\n`,
      );
    return yield kept;
  }

  const history = new ProjectHistory(project, root, folder);
  history.checkKnown(rule);
  const [recorded] = given === undefined ? history.dates(rule) : [given];
  if (rule.saveFailedRows && recorded !== undefined && history.read(rule, recorded).entry?.failed === 0) {
    return void process.stderr.write(`No row failed on ${recorded}.\n`);
  }
  const hint = !rule.saveFailedRows
    ? " Give it save_failed_rows: true, and run it."
    : dates.length > 0
      ? ` The newest are for ${dates.slice(0, 5).join(", ")}.`
      : "";
  throw new UserError(`No failed rows of ${rule.id} are saved${given ? ` for ${given}` : ""}.${hint}`);
}
