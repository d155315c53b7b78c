import { NotificationType, RequestType } from "vscode-languageserver-protocol";
import type { MetricValue } from "./metrics";
import type { Outcome, ShownRows } from "./runs";

/** A notebook's dqrule cells, by their URIs and in order. A notebook that was closed has none. */
export const NotebookCellsNotification = new NotificationType<{ notebook: string; cells: readonly string[] }>(
  "dqrule/notebook/cells",
);

export interface CellResult {
  readonly id: string;
  readonly date: string;
  readonly outcome: Outcome;
  readonly denoised: boolean;
  readonly message: string;
  readonly failed: number | null;
  /** These two only for a rule that has `save_failed_rows`. */
  readonly sample?: ShownRows;
  readonly output?: string;
}

/** A cell's output. It is saved in the notebook, so every later release must be able to draw it. */
export interface CellReport {
  readonly version: 1;
  readonly succeeded: boolean;
  /** Errors that no result carries, each with its line in the cell. */
  readonly problems: readonly string[];
  /** The blocks that have nothing to run: `template share_above`. */
  readonly defined: readonly string[];
  /** When the run began, in milliseconds since the epoch. */
  readonly at?: number;
  /** Of all that the results depended on, but the data. */
  readonly fingerprint?: string;
  /** The data date that the run was given, in place of each dataset's own. */
  readonly chosenDate?: string;
  readonly results: readonly CellResult[];
  readonly metrics: readonly (MetricValue & { readonly dataset: string })[];
  readonly scores: readonly {
    readonly dataset: string;
    readonly date: string;
    readonly score: number;
    readonly blocks: boolean;
  }[];
}

/** Runs one cell's blocks against the project and the cells above it. */
export const RunCellRequest = new RequestType<{ cell: string; date?: string }, CellReport, void>("dqrule/notebook/run");

/** What a cell's `fingerprint` would be if it ran now. */
export const CellFingerprintRequest = new RequestType<{ cell: string }, string | null, void>(
  "dqrule/notebook/fingerprint",
);

/** The URI of the root of a cell's project. */
export const CellRootRequest = new RequestType<{ cell: string }, string, void>("dqrule/notebook/root");
