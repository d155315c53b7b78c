import { UserError } from "../base/errors";
import { replaceWith } from "../base/text/location";
import { fileDatasetNamed } from "../language/model/file-datasets";
import type { Dataset, Project, Rule, TableName } from "../language/model/types";
import { writeName } from "../language/model/values";
import type { Catalog, Table } from "../language/sql/catalog";
import { matchTables, refOf, tableArgumentsOf, tablesNamedBy } from "./names";

/** Refuses the name of a dataset where it would be read as a table that has other rows than the dataset. */
export function checkTableArguments(rule: Rule, project: Project, catalog: Catalog): void {
  const isOnFiles = rule.dataset.source?.kind !== "table";
  // On a connection, a name in SQL is always a table's.
  const inSql = isOnFiles ? tablesNamedBy(rule) : [];
  for (const table of [...tableArgumentsOf(rule), ...inSql]) {
    const ref = refOf(table);
    if (ref.schema !== undefined) continue;
    const file = isOnFiles ? fileDatasetNamed(project, ref.name) : undefined;
    const named = file ?? (inSql.includes(table) ? undefined : project.datasetNamed(ref.name));
    if (!named?.source || (named.standalone && !file)) continue;
    const [namesake] = matchTables(ref, catalog);
    if (homeOf(named) !== homeOf(rule.dataset)) refuseOtherSource(table, named, namesake, rule);
    const own = named.source.kind === "table" ? named.source.table : undefined;
    if (namesake && own && !matchTables(refOf(own), catalog).includes(namesake)) {
      const meant = own.parts.map(({ text }) => writeName(text)).join(".");
      const fault = `"${ref.name}" could be the table of that name or the dataset, whose table is ${meant}.`;
      refuse(table, `${fault} Write ${qualified(namesake)} or ${meant}.`, qualified(namesake), meant);
    }
    // On a connection the name is the table's own. Among files it is only the dataset's, so its `where` may be meant.
    if (!namesake || !file?.where || named === rule.dataset) continue;
    const fault = `The "where" of the dataset ${named.name} does not apply here.`;
    const advice = `Write ${qualified(namesake)} to read all its rows. To read only some, select them from that in a query.`;
    refuse(table, `${fault} ${advice}`, qualified(namesake));
  }
}

function refuseOtherSource(table: TableName, named: Dataset, namesake: Table | undefined, rule: Rule): never {
  const { name } = refOf(table);
  const dataset = `the dataset ${named.name}, which is ${homeOf(named)}`;
  const advice = `A template reads one source, so to compare with the dataset, use "match: ${named.name}".`;
  if (!namesake) refuse(table, `"${name}" is ${dataset}. ${advice}`);
  const fault = `"${name}" could be the table ${homeOf(rule.dataset)} or ${dataset}.`;
  refuse(table, `${fault} For the table, write ${qualified(namesake)}. ${advice}`, qualified(namesake));
}

function refuse({ location }: TableName, message: string, ...choices: string[]): never {
  throw new UserError("invalid", message, location, { fixes: choices.map((text) => replaceWith(location, text)) });
}

function qualified({ schema = "main", name }: Table): string {
  return [schema, name].map(writeName).join(".");
}

function homeOf({ source }: Dataset): string {
  return source?.kind === "table" ? `on the connection ${source.connection.name}` : "among the files";
}
