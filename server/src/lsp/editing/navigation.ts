import * as lsp from "vscode-languageserver";
import { hover } from "../../ide/hover";
import { mentionAt } from "../../ide/mentions";
import { definitionsAt, mentionsInFile, mentionsOf } from "../../ide/navigation";
import { BuiltInTextRequest } from "../../protocol/workspace";
import { BUILT_IN_FILES } from "../../workspace/project";
import type { Editor } from "../editor";
import { NameUsers } from "../notebooks/uses";
import { builtInFileOf } from "../project-view";
import { answerOn } from "./context";

export function registerNavigation(editor: Editor): void {
  answerOn(editor, lsp.HoverRequest.type, ({ context, view }, offset) => {
    const found = hover(context, offset);
    return (
      found && {
        range: view.rangeOf(found.location),
        contents: { kind: lsp.MarkupKind.Markdown, value: found.markdown },
      }
    );
  });

  answerOn(editor, lsp.DefinitionRequest.type, ({ context, view }, offset) =>
    definitionsAt(context, offset)
      .filter(({ file }) => editor.client.isExtension || !BUILT_IN_FILES.has(file))
      .map((location) => view.locationOf(location)),
  );

  answerOn(editor, lsp.ReferencesRequest.type, async (editing, offset, asked) => {
    const { context, project } = editing;
    const target = mentionAt(context, offset)?.target;
    if (!target) return [];
    const users = await NameUsers.of(editor, project);
    return mentionsOf(context, target, users.models)
      .filter(({ isDeclaration }) => asked.context.includeDeclaration || !isDeclaration)
      .map(({ location }) => users.locationOf(location));
  });

  answerOn(editor, lsp.DocumentHighlightRequest.type, ({ context, view }, offset) => {
    const target = mentionAt(context, offset)?.target;
    return (target ? mentionsInFile(context, target) : []).map(({ location }) => ({ range: view.rangeOf(location) }));
  });

  editor.answer(BuiltInTextRequest, ({ uri }) => BUILT_IN_FILES.get(builtInFileOf(uri)) ?? "");
}
