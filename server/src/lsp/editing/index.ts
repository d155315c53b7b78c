import type { Connection } from "vscode-languageserver";
import type { Workspace } from "../editor";
import { registerActions } from "./actions";
import { registerCompletion } from "./completion";
import { Diagnostics } from "./diagnostics";
import { registerNavigation } from "./navigation";
import { registerRename } from "./rename";
import { registerStructure } from "./structure";

export function registerEditing(connection: Connection, workspace: Workspace): void {
  registerActions(connection, workspace, new Diagnostics(connection, workspace));
  registerCompletion(connection, workspace);
  registerNavigation(connection, workspace);
  registerRename(connection, workspace);
  registerStructure(connection, workspace);
}
