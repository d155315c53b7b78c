import * as protocol from "../../protocol/notebooks";
import { UserError } from "../../base/errors";
import type { Editor, RuleDocument } from "../editor";
import { fingerprintOf, runCell } from "./run-cell";

/** Cells reach the server as documents of their own. The editor adds only their order. */
export function registerNotebooks(editor: Editor): void {
  const { notebooks } = editor;
  const documentOf = (cell: string): RuleDocument => {
    const document = editor.documentAt(cell);
    if (!document) throw new UserError("usage", "This cell's language must be dqrule.");
    return document;
  };

  editor.connection.onNotification(protocol.NotebookCellsNotification, ({ notebook, cells }) => {
    if (cells.length > 0) notebooks.set(notebook, cells);
    else notebooks.delete(notebook);
    editor.changed(cells[0] === undefined ? undefined : editor.documentAt(cells[0])?.project);
  });

  editor.answer(protocol.RunCellRequest, ({ cell, date }, signal) => runCell(documentOf(cell), date, signal));
  editor.answer(protocol.CellFingerprintRequest, ({ cell }) => {
    const document = editor.documentAt(cell);
    return document ? fingerprintOf(document) : null;
  });
  editor.answer(protocol.CellRootRequest, ({ cell }) => documentOf(cell).project.uri);
}
