import { UserError } from "../base/errors";
import { replaceWith } from "../base/text/location";
import type { Dataset, Project, Rule } from "../language/model/types";
import { writeName } from "../language/model/values";
import type { Catalog } from "../language/sql/catalog";
import { matchTables, refOf, tableArgumentsOf } from "./names";

/** Refuses a table argument that names a dataset in another source, or a template would read a table of that name here. */
export function checkTableArguments(rule: Rule, project: Project, catalog: Catalog): void {
  for (const table of tableArgumentsOf(rule)) {
    const ref = refOf(table);
    const named = ref.schema === undefined ? project.datasetNamed(ref.name) : undefined;
    if (!named?.source || named.standalone || homeOf(named) === homeOf(rule.dataset)) continue;
    const dataset = `the dataset ${named.name}, which is ${homeOf(named)}`;
    const advice = `A template reads one source, so to compare with the dataset, use "match: ${named.name}".`;
    const [namesake] = matchTables(ref, catalog);
    if (!namesake) throw new UserError("invalid", `"${ref.name}" is ${dataset}. ${advice}`, table.location);
    const qualified = [namesake.schema ?? "main", namesake.name].map(writeName).join(".");
    throw new UserError(
      "invalid",
      `"${ref.name}" could be the table ${homeOf(rule.dataset)} or ${dataset}. For the table, write ${qualified}. ${advice}`,
      table.location,
      { fixes: [replaceWith(table.location, qualified)] },
    );
  }
}

function homeOf({ source }: Dataset): string {
  return source?.kind === "table" ? `on the connection ${source.connection.name}` : "among the files";
}
