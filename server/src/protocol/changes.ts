import { type Location, NotificationType0, RequestType, type WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Change } from "../ide/edits/change";

/** The way back from a change. The client only keeps it. */
export interface Undo {
  readonly root: string;
  readonly change: Change;
  /** The texts that the change left. They must be so still. */
  readonly expected: readonly { readonly file: string; readonly text: string }[];
}

/** A change to a project's files, for the editor to make. */
export interface PreparedChange {
  readonly edit: WorkspaceEdit;
  /** Each file that is edited or moved, by its URI before and after. */
  readonly touched: readonly { readonly before: string; readonly after: string }[];
  /** The folders that may be left empty, the deepest first. */
  readonly vacated: readonly string[];
  readonly shown?: Location;
  readonly undo: Undo;
}

export const UndoRequest = new RequestType<Undo, PreparedChange, void>("dqrule/changes/undo");

/** A change has been made. File watchers tell of it later, and not at all of some moves. */
export const ChangeMadeNotification = new NotificationType0("dqrule/changes/made");
