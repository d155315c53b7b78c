import type { Connection } from "vscode-languageserver";
import type { Workspace } from "../workspace";
import { Diagnostics } from "./diagnostics";

export function registerEditing(connection: Connection, workspace: Workspace): void {
  new Diagnostics(connection, workspace);
}
