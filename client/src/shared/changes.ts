import { type TextEditor, Uri, window, workspace } from "vscode";
import type { LanguageClient, Location } from "vscode-languageclient/node";
import {
  ChangeMadeNotification,
  type PreparedChange,
  type Undo,
  UndoRequest,
} from "../../../server/src/protocol/changes";
import { showError } from "./commands";

export function reveal(client: LanguageClient, { uri, range }: Location): Thenable<TextEditor> {
  const { start } = client.protocol2CodeConverter.asRange(range);
  return window.showTextDocument(Uri.parse(uri), {
    selection: client.protocol2CodeConverter.asRange({ start, end: start }),
  });
}

/**
 * Makes the server's changes as workspace edits, which Undo in an editor takes back. A file that was moved or deleted
 * may have no editor, so the way back is kept here too.
 */
export class Changes {
  private readonly undos: Undo[] = [];
  private making: Promise<unknown> | undefined;

  constructor(private readonly client: LanguageClient) {}

  /** With `done`, says so in a notification that offers Undo. */
  async apply(change: PreparedChange, done?: string): Promise<void> {
    if (!change.edit.documentChanges?.length) return;
    await (this.making = this.make(change).then(() => this.undos.push(change.undo)));
    if (change.shown) await reveal(this.client, change.shown);
    if (done === undefined) return;
    // A notification makes a link of [text](target), which a folder's name could spell.
    const offer = window.showInformationMessage(done.replaceAll("](", "] ("), "Undo");
    Promise.resolve(offer)
      .then((choice) => choice && this.undo(change.undo))
      .catch(showError);
  }

  async undo(wanted?: Undo): Promise<void> {
    // A change shows before it is finished, and must not be passed over for the one before it.
    await Promise.allSettled([this.making]);
    const undo = wanted ?? this.undos.at(-1);
    if (!undo || !this.undos.includes(undo)) throw new Error("There is no change from the sidebar to undo.");
    await this.make(await this.client.sendRequest(UndoRequest, undo));
    this.undos.splice(this.undos.indexOf(undo), 1);
  }

  /** Files are saved, unless that would also save the user's own edits. */
  private async make({ edit, touched, vacated }: PreparedChange): Promise<void> {
    const dirty = new Set(workspace.textDocuments.flatMap(({ isDirty, uri }) => (isDirty ? uri.toString() : [])));
    if (!(await workspace.applyEdit(await this.client.protocol2CodeConverter.asWorkspaceEdit(edit)))) {
      throw new Error("The files could not be changed.");
    }
    const toSave = new Set(touched.flatMap(({ before, after }) => (dirty.has(before) ? [] : after)));
    for (const document of workspace.textDocuments.filter(
      ({ isDirty, uri }) => isDirty && toSave.has(uri.toString()),
    )) {
      await document.save();
    }
    for (const folder of vacated.map((uri) => Uri.parse(uri))) {
      if ((await workspace.fs.readDirectory(folder)).length === 0) await workspace.fs.delete(folder);
    }
    await this.client.sendNotification(ChangeMadeNotification);
  }
}
