// Undo and Redo in an editor, which know of one file only.
import { commands, Disposable, type TextDocument, TextDocumentChangeReason, window, workspace } from "vscode";
import { isSameText, type PreparedChange } from "../../../server/src/protocol/changes";
import { typeInto } from "./editors";

/** One Undo or Redo, with the document's text on each side of it. */
export interface Step {
  readonly document: TextDocument;
  readonly reason: TextDocumentChangeReason;
  readonly from: string;
  readonly to: string;
}

export function onStep(listener: (step: Step) => void): Disposable {
  const texts = new WeakMap<TextDocument, string>();
  const remember = (document: TextDocument): void => {
    if (document.languageId === "dqrule") texts.set(document, document.getText());
  };
  workspace.textDocuments.forEach(remember);
  return Disposable.from(
    workspace.onDidOpenTextDocument(remember),
    workspace.onDidChangeTextDocument(({ document, reason }) => {
      const from = texts.get(document);
      remember(document);
      if (reason !== undefined && from !== undefined) listener({ document, reason, from, to: document.getText() });
    }),
  );
}

/** Whether a step does to its file just what a change does. */
export function isPartOf({ document, from, to }: Step, { files }: PreparedChange): boolean {
  const uri = document.uri.toString();
  return files.some(
    ({ before, after }) =>
      before?.uri === uri &&
      after?.uri === uri &&
      isSameText(before.text ?? "", from) &&
      isSameText(after.text ?? "", to),
  );
}

/** For a step that has been written to disk. The editor reads as its file does, but would take a save for a conflict. */
export async function markSaved(step: Step): Promise<void> {
  if (isAtHand(step)) await commands.executeCommand("workbench.action.files.revert");
}

export async function takeBack(step: Step): Promise<void> {
  if (isAtHand(step)) await commands.executeCommand(step.reason === TextDocumentChangeReason.Undo ? "redo" : "undo");
  // The command goes to whatever has the focus.
  if (step.document.getText() !== step.from) await typeInto(step.document, step.from);
}

function isAtHand({ document, to }: Step): boolean {
  return window.activeTextEditor?.document === document && document.getText() === to;
}
