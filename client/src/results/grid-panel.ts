import { env, type ExtensionContext, ProgressLocation, Uri, window } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import {
  CloseGridNotification,
  CopyGridRequest,
  type ExportFormat,
  ExportGridRequest,
  type GridHeader,
  type GridPage,
  GridPageRequest,
  type GridSlice,
  type GridView,
  OpenGridRequest,
  SavedDatesRequest,
} from "../../../server/src/protocol/grid";
import type { RuleRef } from "../../../server/src/protocol/runs";
import { counted } from "../shared/outcomes";
import { openPage } from "../shared/webview";

export interface GridApi {
  about(): Promise<{ id: string; savedDates: string[] }>;
  /** Reads the rows that were saved for a date, or with none, those that the source has now. */
  open(savedDate: string | null): Promise<GridHeader>;
  page(slice: GridSlice): Promise<GridPage>;
  copy(cells: GridSlice & { columns: number[]; names?: string[] }): Promise<void>;
  export(wanted: { view: GridView; format: ExportFormat }): Promise<void>;
}

const FILE_TYPES = { csv: { CSV: ["csv"] }, jsonl: { "JSON Lines": ["jsonl"] } };

export function openGrid(context: ExtensionContext, client: LanguageClient, rule: RuleRef): void {
  const grid = crypto.randomUUID();
  let date = rule.date;
  const api: GridApi = {
    about: async () => ({ id: rule.id, savedDates: await client.sendRequest(SavedDatesRequest, rule) }),
    async open(savedDate) {
      const wanted = { ...rule, grid, date: savedDate ?? rule.date, saved: savedDate !== null };
      const header = await client.sendRequest(OpenGridRequest, wanted);
      date = header.date;
      return header;
    },
    page: (slice) => client.sendRequest(GridPageRequest, { ...slice, grid }),
    copy: async (cells) => env.clipboard.writeText(await client.sendRequest(CopyGridRequest, { ...cells, grid })),
    async export({ view, format }) {
      const name = `${rule.id}-${date}`.replace(/[^\p{L}\p{N}._-]/gu, "_");
      const defaultUri = Uri.joinPath(Uri.parse(rule.root), `${name}.${format}`);
      const uri = await window.showSaveDialog({ defaultUri, filters: FILE_TYPES[format] });
      if (!uri) return;
      const count = await window.withProgress(
        { location: ProgressLocation.Notification, title: "Exporting failed rows", cancellable: true },
        (_, token) => client.sendRequest(ExportGridRequest, { grid, view, format, uri: uri.toString() }, token),
      );
      void window.showInformationMessage(`Exported ${counted(count, "row")} to ${uri.fsPath}`);
    },
  };
  const panel = openPage(context, { name: "grid", title: `Failed rows: ${rule.id}`, api });
  panel.onDidDispose(() => client.sendNotification(CloseGridNotification, { grid }));
}
