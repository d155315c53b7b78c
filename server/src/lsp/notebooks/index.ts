import type { Connection } from "vscode-languageserver";
import { UserError } from "../../base/errors";
import {
  CellFingerprintRequest,
  CellRootRequest,
  NotebookCellsNotification,
  RunCellRequest,
} from "../../protocol/notebooks";
import { answer } from "../answer";
import type { RuleDocument, Workspace } from "../editor";
import { fingerprintOf, runCell } from "./run-cell";

/** Cells reach the server as documents of their own. The editor adds only their order. */
export function registerNotebooks(connection: Connection, workspace: Workspace): void {
  const { notebooks } = workspace;
  const documentOf = (cell: string): RuleDocument => {
    const document = workspace.documentAt(cell);
    if (!document) throw new UserError("This cell's language must be dqrule.");
    return document;
  };

  connection.onNotification(NotebookCellsNotification, ({ notebook, cells }) => {
    if (cells.length > 0) notebooks.set(notebook, cells);
    else notebooks.delete(notebook);
    workspace.changed(cells[0] === undefined ? undefined : workspace.documentAt(cells[0])?.project);
  });

  answer(connection, RunCellRequest, ({ cell, date }, signal) => runCell(documentOf(cell), date, signal));
  answer(connection, CellFingerprintRequest, ({ cell }) => {
    const document = workspace.documentAt(cell);
    return document ? fingerprintOf(document) : null;
  });
  answer(connection, CellRootRequest, ({ cell }) => documentOf(cell).project.uri);
}
