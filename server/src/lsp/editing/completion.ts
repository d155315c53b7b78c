import * as lsp from "vscode-languageserver";
import { complete } from "../../ide/completion";
import type { Completions, Item, ItemKind } from "../../ide/completion/items";
import { placeAt } from "../../ide/place";
import { Schema } from "../../ide/schema";
import { signatureAt } from "../../ide/signature";
import type { Editor } from "../editor";
import { answerOn, type Editing, withCatalogs } from "./context";

const Kind = lsp.CompletionItemKind;
const KINDS: Readonly<Record<ItemKind, lsp.CompletionItemKind>> = {
  key: Kind.Property,
  keyword: Kind.Keyword,
  value: Kind.EnumMember,
  template: Kind.Function,
  parameter: Kind.TypeParameter,
  column: Kind.Field,
  table: Kind.Class,
  schema: Kind.Module,
  alias: Kind.Variable,
  function: Kind.Method,
  variable: Kind.Constant,
  join: Kind.Reference,
  snippet: Kind.Snippet,
  file: Kind.File,
  folder: Kind.Folder,
};
const COMMANDS = { completion: "editor.action.triggerSuggest", signature: "editor.action.triggerParameterHints" };
// How long completion waits for a source's first catalog. A server may never answer, so it gets little time.
// A file does answer, and the editor would not ask again for a list that came without its columns.
const PATIENCE_MS = { server: 1_500, file: 15_000 };

export function registerCompletion(editor: Editor): void {
  answerOn(editor, lsp.CompletionRequest.type, async (editing, offset, { context, position }) => {
    const trigger =
      context?.triggerKind === lsp.CompletionTriggerKind.TriggerCharacter ? context.triggerCharacter : undefined;
    const before = editing.tree.text.slice(Math.max(0, offset - 80), offset);
    const noList = trigger && editor.client.isExtension ? askAgain(before, position) : undefined;
    if (trigger && !invites(before)) return noList;
    // No list opens by itself on a number, where Enter would accept another in its place.
    const isAskedAgain = context?.triggerKind === lsp.CompletionTriggerKind.TriggerForIncompleteCompletions;
    if (isAskedAgain && /(^|[^\w])\d+$/.test(before)) return undefined;
    const source = Schema.at(editing.context, placeAt(editing.tree, offset).path).connection;
    const patience = source?.url === undefined ? PATIENCE_MS.file : PATIENCE_MS.server;
    const found = await withCatalogs(editing, patience, () => complete(editing.context, offset));
    // A list that opens by itself must not offer what Enter would then accept in place of a new line.
    if (!found || (trigger === " " && found.items.some(({ kind }) => kind === "key"))) return noList;
    if (noList && found.items.length === 0) return noList;
    return toList(found, editing, editor, offset);
  });

  answerOn(editor, lsp.SignatureHelpRequest.type, ({ context }, offset) => {
    const signature = signatureAt(context, offset);
    if (!signature) return undefined;
    const { name, parameters, active, documentation } = signature;
    let start = name.length + 1;
    const spans = parameters.map(({ length }) => ({ label: [start, (start += length + 2) - 2] as [number, number] }));
    const label = `${name}(${parameters.join(", ")})`;
    return {
      signatures: [{ label, parameters: spans, documentation: markdown(documentation) }],
      activeParameter: active,
    };
  });
}

/**
 * VS Code asks nothing more while a request is out, so a word that is begun before an empty answer comes gets no list.
 * It does ask again after an incomplete list with an item. This one's item never matches, and so is never shown.
 */
function askAgain(before: string, end: lsp.Position): lsp.CompletionList | undefined {
  // Any item matches a range that holds only spaces, so this one starts at the last other character.
  const covered = /\S[ \t]*$/.exec(before)?.[0];
  if (!covered) return undefined;
  const range = { start: { ...end, character: end.character - covered.length }, end };
  return { isIncomplete: true, items: [{ label: "\u2026", textEdit: { range, newText: "" } }] };
}

/** Whether the text before a trigger character is a place where the next word is surely one of ours. */
function invites(before: string): boolean {
  const line = /[^\r\n]*$/.exec(before)![0];
  if (line.endsWith(" ")) {
    const takesName =
      /^\s*(?!(?:expect|forbid|where|metric|failed_rows|tested_rows|warn|fail|confidence|owner|library)\b)\w+: $|^\s*(use|each|key|columns|by|outliers):.*[,=] $/i;
    return takesName.test(line) || /\b(from|join|on) $/i.test(line);
  }
  if (/[([]$/.test(line)) return /^\s*use:/i.test(line) || line.endsWith("$[");
  return !line.endsWith("/") || /^\s*(file|folder|path|python|interpreter):/i.test(line);
}

function toList(
  { span, items, isCut }: Completions,
  { view, tree, awaited }: Editing,
  { client }: Editor,
  offset: number,
): lsp.CompletionList {
  const offered = client.capabilities.textDocument?.completion?.completionItem;
  const range = { start: tree.lines.positionAt(span.start), end: tree.lines.positionAt(span.end) };
  const opening = /^["`[]/.exec(tree.text.slice(span.start, offset))?.[0];
  const toItem = (item: Item, index: number): lsp.CompletionItem => {
    const { label, kind, insert = label, after, detail, origin, documentation, next, alsoEdit } = item;
    const isSnippet = after !== undefined && offered?.snippetSupport === true;
    const escape = (text: string): string => text.replace(/[\\$}]/g, "\\$&");
    const spaced = detail?.startsWith("(") ? detail : detail && ` ${detail}`;
    return {
      label,
      kind: KINDS[kind],
      ...(offered?.labelDetailsSupport ? { labelDetails: { detail: spaced, description: origin } } : {}),
      detail: detail?.startsWith("(") ? label + detail : detail,
      documentation: markdown(documentation),
      sortText: String(index).padStart(4, "0"),
      // The editor matches what was typed against this, and an opening quote or a dollar sign is part of that.
      filterText: opening ? opening + label : undefined,
      textEdit: { range, newText: isSnippet ? `${escape(insert)}$1${escape(after)}` : insert },
      insertTextFormat: isSnippet || kind === "snippet" ? lsp.InsertTextFormat.Snippet : undefined,
      additionalTextEdits: alsoEdit && [view.textEditOf(alsoEdit)],
      command: next && client.isExtension ? { title: "", command: COMMANDS[next] } : undefined,
    };
  };
  const usable = items.filter(({ kind }) => kind !== "snippet" || offered?.snippetSupport);
  return { isIncomplete: isCut === true || awaited.length > 0, items: usable.map(toItem) };
}

function markdown(value: string | undefined): lsp.MarkupContent | undefined {
  return value ? { kind: lsp.MarkupKind.Markdown, value } : undefined;
}
