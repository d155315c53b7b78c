import {
  type NotebookCell,
  NotebookCellData,
  NotebookCellKind,
  NotebookControllerAffinity,
  NotebookData,
  type NotebookDocument,
  notebooks,
  window,
  workspace,
} from "vscode";
import { State } from "vscode-languageclient/node";
import { CellRootRequest, NotebookCellsNotification } from "../../../server/src/protocol/notebooks";
import { openGrid } from "../results/grid-panel";
import { registerAction } from "../shared/commands";
import { showError } from "../shared/messages";
import type { Sidebar } from "../shared/sidebar-context";
import type { DataDate } from "../testing/data-date";
import { Kernel } from "./kernel";
import type { OpenRows } from "./output";
import { reportsOf } from "./reports";
import { StaleMarks } from "./stale-marks";

const NOTEBOOK_TYPE = "jupyter-notebook";
const FIRST_CELL = "# A cell holds whole blocks. It sees the project, and the cells above it.\n";
const METADATA = {
  kernelspec: { name: "dqrule", display_name: "dqrule", language: "dqrule" },
  language_info: { name: "dqrule" },
};

/** A kernel for VS Code's own Jupyter notebooks. It needs no Jupyter, since the language server runs the cells. */
export function registerNotebooks({ context, client }: Sidebar, date: DataDate): void {
  const controller = notebooks.createNotebookController("dqrule", NOTEBOOK_TYPE, "dqrule");
  const kernel = new Kernel(controller, client, date);
  const sent = new WeakMap<NotebookDocument, string>();

  function sendCells(notebook: NotebookDocument, isForced = false): void {
    const cells = notebook.isClosed ? [] : ruleCells(notebook).map(({ document }) => document.uri.toString());
    if (cells.length > 0) controller.updateNotebookAffinity(notebook, NotebookControllerAffinity.Preferred);
    if (client.state !== State.Running || (!isForced && (sent.get(notebook) ?? "") === cells.join())) return;
    sent.set(notebook, cells.join());
    client.sendNotification(NotebookCellsNotification, { notebook: notebook.uri.toString(), cells }).catch(showError);
  }

  /** An output holds no path of this machine, so its cell is found by the id. */
  async function openRows(notebook: NotebookDocument, { id, date: day }: OpenRows): Promise<void> {
    const [found] = ruleCells(notebook).flatMap((cell) =>
      reportsOf(cell).flatMap((report) =>
        report.results.some((result) => result.id === id && result.failed) ? { cell, report } : [],
      ),
    );
    if (!found) throw new Error(`No cell has ${id} now. Run it again.`);
    const { cell, report } = found;
    const uri = cell.document.uri.toString();
    openGrid(context, client, {
      root: await client.sendRequest(CellRootRequest, { cell: uri }),
      id,
      date: day,
      judgedAt: { date: day, isDateGiven: report.chosenDate !== undefined, nowMs: report.at },
      cell: uri,
    });
  }

  async function newNotebook(): Promise<void> {
    const data = new NotebookData([new NotebookCellData(NotebookCellKind.Code, FIRST_CELL, "dqrule")]);
    data.metadata = { cells: [], metadata: METADATA, nbformat: 4, nbformat_minor: 5 };
    await window.showNotebookDocument(await workspace.openNotebookDocument(NOTEBOOK_TYPE, data));
  }

  const sendAll = (isForced = false): void =>
    workspace.notebookDocuments.forEach((notebook) => sendCells(notebook, isForced));
  context.subscriptions.push(
    kernel,
    new StaleMarks(NOTEBOOK_TYPE, client),
    client.onDidChangeState(() => sendAll(true)),
    workspace.onDidOpenNotebookDocument(sendCells),
    workspace.onDidCloseNotebookDocument(sendCells),
    workspace.onDidChangeNotebookDocument(({ notebook }) => sendCells(notebook)),
    // A cell whose language is changed opens anew.
    workspace.onDidOpenTextDocument(({ uri }) => uri.scheme === "vscode-notebook-cell" && sendAll()),
    notebooks
      .createRendererMessaging("dqrule.report")
      .onDidReceiveMessage(({ editor, message }) => openRows(editor.notebook, message as OpenRows).catch(showError)),
    registerAction("newNotebook", newNotebook),
  );
}

function ruleCells(notebook: NotebookDocument): NotebookCell[] {
  return notebook.getCells().filter(({ document }) => document.languageId === "dqrule");
}
