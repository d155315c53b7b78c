import {
  Disposable,
  EventEmitter,
  type NotebookCell,
  NotebookCellStatusBarAlignment,
  NotebookCellStatusBarItem,
  type NotebookCellStatusBarItemProvider,
  notebooks,
} from "vscode";
import { type LanguageClient, State } from "vscode-languageclient/node";
import { CellFingerprintRequest } from "../../../server/src/protocol/notebooks";
import { onRulesChanged } from "../shared/rules-changed";
import { reportsOf } from "./reports";

/** Says under a cell that its output no longer follows from its text, the cells above it or the project. */
export class StaleMarks implements NotebookCellStatusBarItemProvider, Disposable {
  private readonly changes = new EventEmitter<void>();
  readonly onDidChangeCellStatusBarItems = this.changes.event;
  private readonly registrations: Disposable;

  constructor(
    notebookType: string,
    private readonly client: LanguageClient,
  ) {
    this.registrations = Disposable.from(
      this.changes,
      onRulesChanged(client)(() => this.changes.fire()),
      notebooks.registerNotebookCellStatusBarItemProvider(notebookType, this),
    );
  }

  dispose(): void {
    this.registrations.dispose();
  }

  async provideCellStatusBarItems(cell: NotebookCell): Promise<NotebookCellStatusBarItem[]> {
    const ran = reportsOf(cell)[0]?.fingerprint;
    if (ran === undefined || this.client.state !== State.Running) return [];
    const now = await this.client.sendRequest(CellFingerprintRequest, { cell: cell.document.uri.toString() });
    if (now === null || now === ran) return [];
    const mark = new NotebookCellStatusBarItem(
      "$(history) Changed since this output",
      NotebookCellStatusBarAlignment.Left,
    );
    mark.tooltip = "The cell, or something that it uses, has changed. Click to run it again.";
    const cells = { ranges: [{ start: cell.index, end: cell.index + 1 }], document: cell.notebook.uri };
    mark.command = { title: "Run", command: "notebook.cell.execute", arguments: [cells] };
    return [mark];
  }
}
