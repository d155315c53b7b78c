import type { Connection } from "vscode-languageserver";
import { ChangeMadeNotification, UndoRequest } from "../../protocol/changes";
import { answer } from "../answer";
import type { Workspace } from "../workspace";
import { prepareUndo } from "./prepare";

export function registerChanges(connection: Connection, workspace: Workspace): void {
  connection.onNotification(ChangeMadeNotification, () => workspace.rescan());
  answer(connection, UndoRequest, (undo) => prepareUndo(workspace.projectAt(undo.root), undo));
}
