import { NotificationType, RequestType } from "vscode-languageserver-protocol";
import type { ExportFormat } from "../workspace/export";
import type { TypeKind } from "../language/sql/catalog";
import type { RuleRef } from "./runs";
import type { TableRef } from "./sources";

export type { ExportFormat };

export interface GridRef {
  /** Chosen by the client. Opening it again replaces its rows. */
  readonly grid: string;
}

export interface FailedRowsRef extends RuleRef {
  /** The data date that runs are being given. It serves when the rule has no result to take a date from. */
  readonly chosenDate?: string;
  /** For a notebook's result, which is in no store: when its run began. */
  readonly countedAt?: number;
}

export interface GridColumn {
  readonly name: string;
  readonly kind: TypeKind;
}

export interface GridHeader {
  readonly columns: readonly GridColumn[];
  /** The column that the rule is about. */
  readonly column: string | null;
  /** A preview of a table has none. */
  readonly date?: string;
}

/** Columns go by position, since a query can return two with one name. */
export interface GridView {
  readonly sort?: { readonly column: number; readonly descending: boolean };
  /** As typed: some text to contain, a comparison such as `> 5`, `null` or `not null`. */
  readonly filters: readonly { readonly column: number; readonly text: string }[];
}

export interface GridSlice {
  readonly view: GridView;
  readonly offset: number;
  readonly limit: number;
}

export interface GridPage {
  readonly rows: readonly (readonly (string | null)[])[];
  /** The rows that pass the filters, and all that have been read. */
  readonly matching: number;
  readonly total: number;
  readonly isLoading: boolean;
  /** Why the rows are not all there. */
  readonly problem?: string;
}

/** Answers once the first rows are in. The rest are read in the background. */
export const OpenGridRequest = new RequestType<GridRef & FailedRowsRef & { saved: boolean }, GridHeader, void>(
  "dqrule/grid/open",
);

/** As `OpenGridRequest`, for the first rows of a table. */
export const OpenPreviewRequest = new RequestType<GridRef & TableRef, GridHeader, void>("dqrule/grid/preview");

export const GridPageRequest = new RequestType<GridRef & GridSlice, GridPage, void>("dqrule/grid/page");

/** Some cells as tab-separated text that is safe to paste into a spreadsheet, under `names` if given. */
export const CopyGridRequest = new RequestType<
  GridRef & GridSlice & { columns: readonly number[]; names?: readonly string[] },
  string,
  void
>("dqrule/grid/copy");

/** Writes all the rows of a view, and gives their count. */
export const ExportGridRequest = new RequestType<
  GridRef & { view: GridView; format: ExportFormat; uri: string },
  number,
  void
>("dqrule/grid/export");

export const CloseGridNotification = new NotificationType<GridRef>("dqrule/grid/close");

/** The data dates for which a rule's failed rows were saved, newest first. */
export const SavedDatesRequest = new RequestType<RuleRef, string[], void>("dqrule/grid/savedDates");
