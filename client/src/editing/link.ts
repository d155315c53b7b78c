import { type QuickPickItem, QuickPickItemKind, ThemeIcon, window, workspace } from "vscode";
import type { LanguageClient, TextDocumentPositionParams } from "vscode-languageclient/node";
import { type LinkChoice, LinkChoicesRequest } from "../../../server/src/protocol/editing";
import { showError } from "../shared/messages";

type Item = QuickPickItem & { readonly choice?: LinkChoice };

/** A source can have more columns than a list can hold, so the server searches it as the user types. */
export async function linkObject(client: LanguageClient, place: TextDocumentPositionParams): Promise<void> {
  const picker = window.createQuickPick<Item>();
  picker.title = "Link to table or column";
  picker.placeholder = "Search the source: a table, a column, or table.column";
  const search = async (text: string): Promise<void> => {
    picker.busy = true;
    const choices = await client.sendRequest(LinkChoicesRequest, { ...place, search: text });
    if (text !== picker.value) return;
    picker.busy = false;
    picker.items = [
      ...group(
        "In the query",
        choices.filter((each) => each.isSuggested),
      ),
      ...group(
        "In the source",
        choices.filter((each) => !each.isSuggested),
      ),
    ];
  };
  const update = (text: string): Promise<void> =>
    search(text).catch((error: unknown) => {
      picker.hide();
      showError(error);
    });

  const choice = await new Promise<LinkChoice | undefined>((resolve) => {
    picker.onDidChangeValue(update);
    picker.onDidAccept(() => picker.selectedItems[0] && resolve(picker.selectedItems[0].choice));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
    void update("");
  });
  picker.dispose();
  if (!choice) return;
  const edit = await client.protocol2CodeConverter.asWorkspaceEdit(choice.edit);
  if (!(await workspace.applyEdit(edit))) throw new Error("The rule could not be changed.");
}

function group(label: string, choices: readonly LinkChoice[]): Item[] {
  const items = choices.map((choice) => ({
    label: choice.label,
    description: choice.detail,
    iconPath: new ThemeIcon(choice.isColumn ? "symbol-field" : "table"),
    choice,
  }));
  return items.length > 0 ? [{ label, kind: QuickPickItemKind.Separator }, ...items] : [];
}
