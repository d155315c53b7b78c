import type { Connection } from "vscode-languageserver";
import { URI } from "vscode-uri";
import { UserError } from "../../base/errors";
import { LIMITS } from "../../base/limits";
import { replaceFile } from "../../base/replace-file";
import { matchName } from "../../base/text/names";
import type { Cell, RowBatch } from "../../engines/engine";
import type { Project, Rule } from "../../language/model/types";
import { codeTokens, isSymbol, unquote } from "../../language/sql/tokens";
import type { RuleRef } from "../../protocol/runs";
import type { TableRef } from "../../protocol/sources";
import { findRule } from "../../run/selection";
import { exportRows, spreadsheetSafe } from "../../workspace/export";
import type { RecordedHistory } from "../../workspace/history";
import { answer } from "../answer";
import type { OpenProject } from "../open-project";
import { resultsOf } from "../../workspace/outcomes/project-results";
import { findTable, sourceOf } from "../sources/catalogs";
import type { Workspace } from "../editor";
import { Grid, type GridSource } from "../../workspace/grid/grid";
import * as protocol from "../../protocol/grid";

/** Serves the pages that show all of a rule's failed rows. */
export function registerGrids(connection: Connection, workspace: Workspace): void {
  const grids = new Map<string, Grid>();
  const gridOf = ({ grid }: protocol.GridRef): Grid => {
    if (!grids.has(grid)) throw new UserError("These rows are no longer loaded. Press Refresh.");
    return grids.get(grid)!;
  };
  const close = ({ grid }: protocol.GridRef): void => {
    void grids.get(grid)?.close();
    grids.delete(grid);
  };
  const modelOf = ({ root, cell }: RuleRef): Project =>
    ((cell && workspace.documentAt(cell)?.view) || workspace.projectAt(root)).model;
  connection.onNotification(protocol.CloseGridNotification, close);

  answer(connection, protocol.OpenPreviewRequest, async (params) => {
    close(params);
    const grid = grids.set(params.grid, new Grid()).get(params.grid)!;
    const project = workspace.projectAt(params.root);
    return {
      columns: await grid.open((signal) => previewSource(project, params, signal)),
      column: null,
    };
  });

  answer(connection, protocol.OpenGridRequest, async (params) => {
    close(params);
    const project = workspace.projectAt(params.root);
    const model = modelOf(params);
    const rule = findRule(model, params.id);
    const grid = new Grid();
    grids.set(params.grid, grid);
    // The rows of a result are read as its run read them: on its date, and as of its moment.
    const counted = params.cell ? undefined : resultsOf(project).resultOf(rule, params.date);
    let date = counted?.date ?? params.date ?? params.chosenDate;
    const isDateGiven = counted ? (counted.isPastDate ?? false) : params.chosenDate !== undefined;
    const columns = await grid.open(async (signal) => {
      if (params.saved) return savedSource(project.workspace.history(model), rule, date!);
      const judgedAt = { date, isDateGiven, nowMs: counted?.at ?? params.countedAt };
      const rows = await project.workspace.failedRows(model, rule, judgedAt, signal);
      date = rows.date;
      return rows;
    });
    const [marked] = namesIn(rule).flatMap((wanted) => matchName(wanted, columns, ({ name }) => name));
    return { columns, column: marked?.name ?? null, date: date! };
  });

  answer(connection, protocol.GridPageRequest, async (params) => {
    const page = await gridOf(params).page(params);
    return { ...page, rows: page.rows.map((row) => row.map((cell) => cell && cell.slice(0, LIMITS.sampleCellLength))) };
  });

  answer(connection, protocol.CopyGridRequest, async (params) => {
    const { stringify } = await import("csv-stringify/sync");
    const { rows } = await gridOf(params).page(params);
    const safe = (cell: Cell): Cell => cell && spreadsheetSafe(cell);
    const cells = rows.map((row) => params.columns.map((index) => safe(row[index] ?? null)));
    return stringify(params.names ? [params.names.map(safe), ...cells] : cells, {
      delimiter: "\t",
      quoted_match: /\r/,
      eof: false,
    });
  });

  answer(connection, protocol.ExportGridRequest, async (params, signal) => {
    let count = 0;
    async function* counting(): AsyncIterable<RowBatch> {
      for await (const batch of gridOf(params).all(params.view, signal)) {
        count += batch.rows.length;
        yield batch;
      }
    }
    await replaceFile(URI.parse(params.uri).fsPath, exportRows(counting(), params.format));
    return count;
  });

  answer(connection, protocol.SavedDatesRequest, (rule) => {
    const model = modelOf(rule);
    return workspace.projectAt(rule.root).workspace.history(model).savedDates(findRule(model, rule.id));
  });
}

/** The rule's own column, or else the names in its condition. */
function namesIn({ column, measure }: Rule): string[] {
  if (column) return [column.text];
  const tokens = measure?.form === "condition" ? codeTokens(measure.sql[0]?.source.text ?? "") : [];
  return tokens
    .filter(({ kind }, index) => (kind === "word" || kind === "quoted") && !isSymbol(tokens[index + 1], "("))
    .map(unquote);
}

async function previewSource(project: OpenProject, ref: TableRef, signal: AbortSignal): Promise<GridSource> {
  const { model, workspace } = project;
  workspace.checkOpen();
  const source = sourceOf(project, ref.source);
  const owner = source.ownerOf(ref.table);
  if (!owner) throw new UserError(`There is no table ${ref.table}.`);
  const table = await findTable(project, source, ref.table, [owner]);
  return { batches: workspace.preview(model, owner, table, source.schema.dialect, signal) };
}

async function savedSource(history: RecordedHistory, rule: Rule, date: string): Promise<GridSource> {
  const saved = await history.savedRows(rule, date);
  if (!saved) throw new UserError(`No rows of ${rule.id} are saved for ${date}.`);
  return {
    batches: [saved],
    notice: saved.isCut ? "More rows failed than were saved. These are the first." : undefined,
  };
}
