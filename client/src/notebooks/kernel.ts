import {
  type Disposable,
  type NotebookCell,
  type NotebookCellExecution,
  NotebookCellOutput,
  NotebookCellOutputItem,
  type NotebookController,
} from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { RunCellRequest } from "../../../server/src/protocol/notebooks";
import { messageOf } from "../shared/errors";
import type { DataDate } from "../testing/data-date";
import { isCaution } from "../testing/icons";
import { plainText, REPORT_MIME } from "./output";

/** Runs cells in turn. One that fails does not stop the rest, since no cell needs another to have run. */
export class Kernel implements Disposable {
  private order = 0;

  constructor(
    private readonly controller: NotebookController,
    private readonly client: LanguageClient,
    private readonly date: DataDate,
  ) {
    controller.description = "Data quality rules";
    controller.supportedLanguages = ["dqrule"];
    controller.supportsExecutionOrder = true;
    controller.executeHandler = (cells) => this.runAll(cells);
  }

  dispose(): void {
    this.controller.dispose();
  }

  private async runAll(cells: readonly NotebookCell[]): Promise<void> {
    for (const execution of cells.map((cell) => this.controller.createNotebookCellExecution(cell))) {
      if (execution.token.isCancellationRequested) execution.end(undefined);
      else await this.run(execution);
    }
  }

  private async run(execution: NotebookCellExecution): Promise<void> {
    const { cell, token } = execution;
    let succeeded: boolean | undefined;
    execution.executionOrder = ++this.order;
    execution.start(Date.now());
    try {
      await execution.clearOutput();
      const report = await this.client.sendRequest(
        RunCellRequest,
        { cell: cell.document.uri.toString(), date: this.date.chosen },
        token,
      );
      const text = plainText(report);
      if (text)
        await execution.replaceOutput(
          new NotebookCellOutput([NotebookCellOutputItem.json(report, REPORT_MIME), NotebookCellOutputItem.text(text)]),
        );
      // A cell with a warning, or a rule that had no data, gets neither a tick nor a cross.
      if (!report.succeeded || !report.results.some(({ outcome }) => isCaution(outcome))) succeeded = report.succeeded;
    } catch (error) {
      if (token.isCancellationRequested) return;
      succeeded = false;
      await execution.replaceOutput(new NotebookCellOutput([NotebookCellOutputItem.stderr(messageOf(error))]));
    } finally {
      execution.end(succeeded, Date.now());
    }
  }
}
