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
  /** What its editor last saved, if anything. */
  readonly saved: string | undefined;
}

/** Reports the user's steps, and never the ones that put an editor's text back. */
export class EditorSteps implements Disposable {
  private readonly texts = new WeakMap<TextDocument, string>();
  private readonly saved = new WeakMap<TextDocument, string>();
  /** Each document's steps since its text was last put back. It has none while that is under way. */
  private readonly standing = new WeakMap<TextDocument, WeakSet<Step>>();
  private readonly listeners: Disposable;

  constructor(listener: (step: Step) => void) {
    const open = (document: TextDocument): void => {
      if (document.languageId !== "dqrule") return;
      this.texts.set(document, document.getText());
      this.standing.set(document, new WeakSet());
    };
    workspace.textDocuments.forEach(open);
    this.listeners = Disposable.from(
      workspace.onDidOpenTextDocument(open),
      workspace.onDidSaveTextDocument((document) => {
        if (this.texts.has(document)) this.saved.set(document, document.getText());
      }),
      workspace.onDidChangeTextDocument(({ document, reason }) => {
        const from = this.texts.get(document);
        if (from === undefined) return;
        const to = document.getText();
        this.texts.set(document, to);
        const standing = this.standing.get(document);
        if (reason === undefined || !standing) return;
        const step = { document, reason, from, to, saved: this.saved.get(document) };
        standing.add(step);
        listener(step);
      }),
    );
  }

  /** False for a step that was taken back along with an earlier one. */
  stands(step: Step): boolean {
    return this.standing.get(step.document)?.has(step) === true;
  }

  async takeBack(step: Step): Promise<void> {
    const { document, reason, from } = step;
    this.standing.delete(document);
    try {
      if (isAtHand(step)) await commands.executeCommand(reason === TextDocumentChangeReason.Undo ? "redo" : "undo");
      // The command goes to whatever has the focus.
      if (document.getText() !== from) await typeInto(document, from);
    } finally {
      this.standing.set(document, new WeakSet());
    }
  }

  dispose(): void {
    this.listeners.dispose();
  }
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

/** The change, allowed over what the step's editor has saved since it was made, such as a formatted text. */
export function overOwnSave({ document, saved }: Step, change: PreparedChange): PreparedChange {
  const uri = document.uri.toString();
  return { ...change, files: change.files.map((file) => (file.before?.uri === uri ? { ...file, saved } : file)) };
}

/** For a step that has been written to disk. The editor reads as its file does, but would take a save for a conflict. */
export async function markSaved(step: Step): Promise<void> {
  if (isAtHand(step)) await commands.executeCommand("workbench.action.files.revert");
}

function isAtHand({ document, to }: Step): boolean {
  return window.activeTextEditor?.document === document && document.getText() === to;
}
