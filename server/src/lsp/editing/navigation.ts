import * as lsp from "vscode-languageserver";
import { hover } from "../../ide/hover";
import { mentionAt } from "../../ide/mentions";
import type { Mention } from "../../ide/mentions/targets";
import { definitionsAt, mentionsOf } from "../../ide/navigation";
import { renamableAt, rename } from "../../ide/rename";
import { BUILT_IN_FILES } from "../../model/template";
import { BuiltInTextRequest } from "../../protocol/workspace";
import { answer } from "../answer";
import { builtInFileOf } from "../project-view";
import type { Workspace } from "../workspace";
import { answerOn, type Editing } from "./context";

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

  answerOn(connection, workspace, lsp.ReferencesRequest.type, (editing, offset, { context }) =>
    mentionsLike(editing, offset, false)
      .filter(({ isDeclaration }) => context.includeDeclaration || !isDeclaration)
      .map(({ location }) => editing.view.locationOf(location)),
  );

  answerOn(connection, workspace, lsp.DocumentHighlightRequest.type, (editing, offset) =>
    mentionsLike(editing, offset, true).map(({ location }) => ({ range: editing.view.rangeOf(location) })),
  );

  answerOn(connection, workspace, lsp.PrepareRenameRequest.type, ({ context, view }, offset) =>
    view.rangeOf(renamableAt(context, offset).location),
  );

  answerOn(connection, workspace, lsp.RenameRequest.type, ({ context, view }, offset, { newName }) =>
    view.editOf(rename(context, offset, newName)),
  );

  answer(connection, BuiltInTextRequest, ({ uri }) => BUILT_IN_FILES.get(builtInFileOf(uri)) ?? "");
}

function mentionsLike({ context }: Editing, offset: number, isInFileOnly: boolean): Mention[] {
  const mention = mentionAt(context, offset);
  return mention ? mentionsOf(context, mention.target, isInFileOnly) : [];
}
