import type { DialectName, Report, RuleResult, RunProgress } from "../workspace/report";

/** One name as a rule file spells it, several with commas, or an array of names that need no quoting by you. */
export type Columns = string | readonly string[];
export type List = string | readonly string[];
/** A key that holds SQL may carry a dialect, as `"expect.postgres"`. */
export type ForDialects<Key extends string> = {
  readonly [Name in Key | `${Key}.${DialectName}`]?: string;
};

export interface RuleDefaults extends ForDialects<"set"> {
  readonly owner?: string;
  readonly library?: string;
  readonly active?: boolean;
  readonly blocking?: boolean;
  readonly nulls?: "warn" | "pass" | "fail";
  readonly save_failed_rows?: boolean;
}

export interface DatasetKeys extends RuleDefaults, ForDialects<"where" | "partition"> {
  readonly connection?: string;
  readonly table?: string;
  readonly file?: string;
  readonly sheet?: string;
  readonly options?: string;
  readonly folder?: string;
  /** The rows themselves, in place of a table or a file. */
  readonly rows?: readonly object[];
  readonly date?: "today" | "yesterday" | "latest";
  readonly timezone?: string;
  readonly key?: Columns;
  readonly if_empty?: "fail" | "warn" | "pass";
  readonly recheck?: number;
  readonly min_score?: number;
  readonly description?: string;
}

export interface ScriptKeys {
  readonly python?: string;
  readonly interpreter?: string;
  readonly timeout?: string;
}

export interface RuleKeys
  extends
    RuleDefaults,
    ScriptKeys,
    ForDialects<"expect" | "forbid" | "failed_rows" | "tested_rows" | "metric" | "where"> {
  readonly use?: string;
  readonly age?: string;
  readonly match?: string;
  readonly columns?: Columns;
  readonly tolerance?: number | string;
  readonly outliers?: Columns;
  readonly by?: Columns;
  readonly confidence?: string;
  readonly check?: "numeric" | "fluctuation" | "auto";
  readonly verify?: string;
  readonly warn?: string;
  readonly fail?: string;
  readonly direction?: "both" | "up" | "down";
  readonly sensitivity?: "low" | "medium" | "high";
  readonly scope?: "partition" | "table";
  readonly each?: Columns;
  readonly column?: string;
  readonly title?: string;
  readonly description?: string;
  readonly points?: number | string;
  readonly per?: string;
}

export interface Named {
  readonly name: string;
}

export interface DatasetBlock extends Named, DatasetKeys {}

/** With no `dataset`, the rule stands alone and carries the dataset's keys. */
export type RuleBlock = Named &
  RuleKeys &
  ({ readonly dataset: string } | (DatasetKeys & { readonly dataset?: undefined }));

export interface ProbeBlock extends Named, ScriptKeys {
  readonly dataset: string;
  readonly title?: string;
  readonly active?: boolean;
  readonly show?: List;
}

export interface TemplateBlock extends Named, RuleKeys {
  /** What stands in the header's parentheses: `column: column, limit: number = 100`. */
  readonly parameters?: List;
  readonly example?: string;
  readonly applies_to?: List;
}

export interface ConnectionBlock extends Named {
  readonly type: DialectName;
  readonly path?: string;
  readonly url?: string;
  readonly schema?: string;
  readonly password?: string;
  readonly default?: boolean;
  readonly timeout?: string;
  readonly custom_rules?: List;
}

export interface DenoiseBlock extends Named {
  readonly date: List;
  readonly rules?: List;
  readonly types?: List;
  readonly as?: List;
  readonly active?: boolean;
  readonly reason?: string;
}

export interface OpenOptions {
  /** Reads `.env.NAME` over `.env`. */
  readonly env?: string;
  /** The most queries at once on each connection. */
  readonly jobs?: number;
}

export interface RowsOptions {
  /** The data date, as `2026-11-27`. Left out, each dataset has its own. */
  readonly date?: string;
  /** Stands in for the clock. */
  readonly now?: Date | string;
  readonly signal?: AbortSignal;
}

export interface RunOptions extends RowsOptions {
  /** One data date, or each day of a range: `2026-11-01..2026-11-07`. */
  readonly date?: string;
  /** Globs of rule ids. */
  readonly rules?: List;
  readonly libraries?: List;
  /** Rule files or folders, relative to the root. */
  readonly paths?: List;
  /** How many failed rows a result carries. Default 0. */
  readonly rows?: number;
  /** Outcomes that block as `fail` does. */
  readonly failOn?: readonly ("warn" | "no_data")[];
  /** Whether values are added to the history. Default true. */
  readonly record?: boolean;
  /** The history's folder, in place of the root's `.dqrule`. */
  readonly history?: string;
  /** Called as each result comes. If it throws, the run stops and rejects with that error. */
  readonly onResult?: (result: RuleResult) => void;
  readonly onProgress?: (progress: RunProgress) => void;
}

/** Cells are exact text, or null. */
export type FailedRow = Record<string, string | null>;

/** A project as it was on disk when it was opened, with what has been added since. Adding an invalid block throws. */
export interface Project {
  /** Absolute. */
  readonly root: string;
  addConnection(connection: ConnectionBlock): void;
  addDataset(dataset: DatasetBlock): void;
  addRule(rule: RuleBlock): void;
  addProbe(probe: ProbeBlock): void;
  addTemplate(template: TemplateBlock): void;
  addDenoise(denoise: DenoiseBlock): void;
  /** Rejects when the options are wrong or select no rule. After an abort, the rules that had not finished are `error`. */
  run(options?: RunOptions): Promise<Report>;
  /** All of a rule's failed rows, read no faster than they are asked for. */
  failedRows(ruleId: string, options?: RowsOptions): AsyncIterable<FailedRow>;
  /** What has been added, as the text of a rule file. Connections are left out, since they may hold secrets. */
  toText(): string;
  /** Stops what is running, and ends every connection and process. */
  close(): Promise<void>;
}
