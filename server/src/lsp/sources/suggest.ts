import type { Connection } from "vscode-languageserver";
import { URI } from "vscode-uri";
import { appendLines } from "../../ide/edits/blocks";
import { freeFile } from "../../ide/edits/paths";
import { projectPath } from "../../project/files";
import { SuggestRulesRequest, type TableRef } from "../../protocol/sources";
import { suggestRules, type SuggestTarget } from "../../suggest";
import { parse } from "../../syntax/parse";
import { UserError } from "../../text/location";
import { answer } from "../answer";
import { prepare } from "../changes/prepare";
import type { OpenProject } from "../open-project";
import type { Workspace } from "../workspace";
import { loadCatalogs, sourceOf } from "./catalogs";

/** The draft goes in a file of its own, so that it can be read, cut down or undone as a whole. */
export function registerSuggest(connection: Connection, workspace: Workspace): void {
  answer(connection, SuggestRulesRequest, async (params, signal) => {
    const path = "uri" in params ? URI.parse(params.uri).fsPath : "";
    const project = "uri" in params ? workspace.projectHolding(path) : workspace.projectAt(params.root);
    if (!project) throw new UserError("Open the folder that holds this file first.");
    const { sources, environment } = project;
    const target = "uri" in params ? { file: projectPath(project.root, path) } : await targetOf(project, params);
    const text = await suggestRules(target, { project: project.model, environment, sources, signal });
    const file = freeFile(project.model, "rules", parse("", text).blocks[0]!.name!.text);
    const shown = appendLines(project.model, file, text.trimEnd().split("\n"));
    return prepare(project, { edits: [shown], shown });
  });
}

async function targetOf(project: OpenProject, ref: TableRef): Promise<SuggestTarget> {
  const source = sourceOf(project, ref.source);
  const own = source.datasetOf(ref.table)?.source;
  if (own?.kind === "file") return { file: own.path, options: own.options?.text, sheet: own.sheet };
  if (own?.kind === "folder") throw new UserError("Rules are suggested for a table or a data file, not for a folder.");
  const [problem] = source.find(ref.table) ? [] : await loadCatalogs(project, source.owners);
  const table = source.find(ref.table);
  if (!table) throw new UserError(problem?.message ?? `There is no table ${ref.table}.`);
  const [name, schema] = source.schema.partsOf(table).reverse();
  return { connection: ref.source, table: { name: name!, schema } };
}
