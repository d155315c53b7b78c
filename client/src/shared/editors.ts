// What a change on disk means for the documents and tabs that are open.
import { commands, type NotebookDocument, Range, Selection, type Tab, TabInputText, Uri, window } from "vscode";
import { type TextDocument, type TextEditor, TextEditorRevealType, workspace, WorkspaceEdit } from "vscode";
import type { LanguageClient, Location } from "vscode-languageclient/node";
import { isSameText, type PreparedChange } from "../../../server/src/protocol/changes";

const LONGEST_RELOAD_MS = 5_000;

export function reveal(client: LanguageClient, { uri, range }: Location): Thenable<TextEditor> {
  const { start } = client.protocol2CodeConverter.asRange(range);
  // A file that is showing beside a page is not opened again on top of that page.
  const groups = tabsOf(uri).flatMap(({ isActive, group }) => (isActive ? group : []));
  const viewColumn = (groups.find(({ isActive }) => isActive) ?? groups[0])?.viewColumn;
  return window.showTextDocument(Uri.parse(uri), { selection: new Range(start, start), viewColumn });
}

/** Goes to what a change wrote. An editor that was open has it only once VS Code has read the file again. */
export async function revealWritten(client: LanguageClient, { files, shown }: PreparedChange): Promise<void> {
  if (!shown) return;
  const editor = await reveal(client, shown);
  const text = files.find(({ after }) => after?.uri === shown.uri)?.after?.text;
  if (text === undefined || isSameText(editor.document.getText(), text)) return;
  await nextChangeOf(editor.document);
  const { start } = client.protocol2CodeConverter.asRange(shown.range);
  editor.selection = new Selection(start, start);
  editor.revealRange(editor.selection, TextEditorRevealType.InCenterIfOutsideViewport);
}

export type Unsaved = TextDocument | NotebookDocument;

export function unsavedIn({ files }: PreparedChange): Unsaved[] {
  return unsavedAmong(new Set(files.flatMap(({ before, after }) => [before?.uri, after?.uri])));
}

export function unsavedAmong(uris: ReadonlySet<string | undefined>): Unsaved[] {
  return [...workspace.textDocuments, ...workspace.notebookDocuments].filter(
    ({ isDirty, uri }) => isDirty && uris.has(uri.toString()),
  );
}

/** Replaces only what differs, so that the cursor and the marks around it stay. */
export async function typeInto(document: TextDocument, text: string): Promise<boolean> {
  const old = document.getText();
  const shortest = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === text[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  // Whole lines, since a character or a line end may take two units.
  const start = old.slice(0, head).lastIndexOf("\n") + 1;
  const kept = /\n([^]*)/.exec(old.slice(old.length - tail))?.[1]?.length ?? 0;
  const edit = new WorkspaceEdit();
  const range = new Range(document.positionAt(start), document.positionAt(old.length - kept));
  edit.replace(document.uri, range, text.slice(start, text.length - kept));
  return workspace.applyEdit(edit);
}

/** The tab of a file that has moved follows it, and that of a deleted one closes. */
export async function followFiles({ files }: PreparedChange): Promise<void> {
  for (const { before, after } of files) {
    if (!before || before.uri === after?.uri) continue;
    for (const tab of tabsOf(before.uri)) if (after) await openLike(tab, Uri.parse(after.uri));
    await window.tabGroups.close(tabsOf(before.uri), true);
  }
}

export function tabsOf(uri: string): Tab[] {
  const tabs = window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter(({ input }) => input instanceof TabInputText && input.uri.toString() === uri);
}

/** Only `vscode.open` can open a tab behind others, but in front of them it would make their group the active one. */
function openLike({ group, isActive, isPreview }: Tab, uri: Uri): Thenable<unknown> {
  const options = { viewColumn: group.viewColumn, preserveFocus: true, preview: isPreview };
  if (isActive) return window.showTextDocument(uri, options);
  return commands.executeCommand("vscode.open", uri, { ...options, background: true });
}

function nextChangeOf(document: TextDocument): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(patience);
      listener.dispose();
      resolve();
    };
    const patience = setTimeout(end, LONGEST_RELOAD_MS);
    const listener = workspace.onDidChangeTextDocument((change) => change.document === document && end());
  });
}
