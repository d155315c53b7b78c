import { join } from "node:path";
import * as vscode from "vscode";
import { writeFiles } from "../hosts/vscode/projects";

export { eventually } from "../hosts/vscode/projects";

/** Writes a project of its own into one of the workspace's two folders, and gives its root. */
export function addProject(name: string, files: Record<string, string | Uint8Array>, folder: 0 | 1 = 0): string {
  const root = join(vscode.workspace.workspaceFolders![folder].uri.fsPath, name);
  writeFiles(root, { "project.dqrule": "", ...files });
  return root;
}

export async function open(root: string, file: string): Promise<vscode.TextEditor> {
  return vscode.window.showTextDocument(vscode.Uri.file(join(root, file)));
}

/** Edits without saving. */
export async function replace(document: vscode.TextDocument, from: string, to: string): Promise<void> {
  const start = document.getText().indexOf(from);
  if (start < 0) throw new Error(`"${from}" is not in ${document.fileName}`);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(
    document.uri,
    new vscode.Range(document.positionAt(start), document.positionAt(start + from.length)),
    to,
  );
  await vscode.workspace.applyEdit(edit);
}
