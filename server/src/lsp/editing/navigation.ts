import * as lsp from "vscode-languageserver";
import { hover } from "../../ide/hover";
import { mentionAt } from "../../ide/mentions";
import { definitionsAt, mentionsInFile, mentionsOf } from "../../ide/navigation";
import { renamableAt, rename } from "../../ide/rename";
import { BUILT_IN_FILES } from "../../model/template";
import { BuiltInTextRequest } from "../../protocol/workspace";
import { UserError } from "../../text/location";
import { answer } from "../answer";
import { refuseReadOnly } from "../changes/commit";
import { NameUsers } from "../notebooks/uses";
import { builtInFileOf } from "../project-view";
import type { Workspace } from "../workspace";
import { answerOn, withCatalogs } from "./context";

const PATIENCE_MS = 20_000;

export function registerNavigation(connection: lsp.Connection, workspace: Workspace): void {
  answerOn(connection, workspace, lsp.HoverRequest.type, ({ context, view }, offset) => {
    const found = hover(context, offset);
    return (
      found && {
        range: view.rangeOf(found.location),
        contents: { kind: lsp.MarkupKind.Markdown, value: found.markdown },
      }
    );
  });

  answerOn(connection, workspace, lsp.DefinitionRequest.type, ({ context, view }, offset) =>
    definitionsAt(context, offset)
      .filter(({ file }) => workspace.client.isExtension || !BUILT_IN_FILES.has(file))
      .map((location) => view.locationOf(location)),
  );

  answerOn(connection, workspace, lsp.ReferencesRequest.type, async (editing, offset, asked) => {
    const { context, project } = editing;
    const target = mentionAt(context, offset)?.target;
    if (!target) return [];
    const users = await NameUsers.of(workspace, project);
    return mentionsOf(context, target, users.models)
      .filter(({ isDeclaration }) => asked.context.includeDeclaration || !isDeclaration)
      .map(({ location }) => users.locationOf(location));
  });

  answerOn(connection, workspace, lsp.DocumentHighlightRequest.type, ({ context, view }, offset) => {
    const target = mentionAt(context, offset)?.target;
    return (target ? mentionsInFile(context, target) : []).map(({ location }) => ({ range: view.rangeOf(location) }));
  });

  answerOn(connection, workspace, lsp.PrepareRenameRequest.type, ({ context, view }, offset) =>
    view.rangeOf(renamableAt(context, offset).location),
  );

  answerOn(connection, workspace, lsp.RenameRequest.type, async (editing, offset, { newName }) => {
    const { context, project, file, tree } = editing;
    // Whether a word is a column's name or the one that is renamed can depend on a catalog.
    const { target } = renamableAt(context, offset);
    await withCatalogs(editing, PATIENCE_MS, () => mentionsOf(context, target));
    // A use in a file that no watcher has told of yet would be left behind.
    project.rescan();
    const users = await NameUsers.of(workspace, project);
    if (target.kind !== "local") users.checkAllAreRead();
    const model = users.models.find(({ files }) => files.get(file)?.tree.text === tree.text);
    const current = model?.files.get(file)?.tree;
    if (!model || !current) throw new UserError("The text changed during the rename. Try it again.");
    const edit = users.editOf(rename({ ...context, project: model, tree: current }, offset, newName, users.models));
    refuseReadOnly(project, Object.keys(edit.changes ?? {}));
    return edit;
  });

  answer(connection, BuiltInTextRequest, ({ uri }) => BUILT_IN_FILES.get(builtInFileOf(uri)) ?? "");
}
