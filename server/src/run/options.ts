import type { Probe, Rule } from "../language/model/types";
import type { ProbeMetric } from "../python/messages";
import type { Location } from "../base/text/location";
import type { RuleResult, RunProgress } from "./report";
import type { Selection } from "./selection";
import type { Session, SessionOptions } from "./session";

export interface ResultOrigin {
  /** Undefined for a dataset's own result, such as `if_empty`. */
  readonly subject: Rule | Probe | undefined;
  /** For an error, where its cause was written. It may be in a template, the dataset or its connection. */
  readonly cause: Location | undefined;
  /** It is for an earlier date than the run's, which was checked again because its rows changed. */
  readonly isRecheck?: boolean;
  /** For a result of the dataset's own other than `if_empty`, a few words that quote no cell: "rows with no date". */
  readonly brief?: string;
  /** All that a probe yielded, shown or not. */
  readonly metrics?: readonly ProbeMetric[];
}

export interface RunOptions extends SessionOptions {
  readonly selection?: Selection;
  /** Default true. */
  readonly record?: boolean;
  /** Absolute. Left out, `DQRULE_HISTORY` or the root's `.dqrule`. */
  readonly historyFolder?: string;
  /** Outcomes that block as `fail` does. */
  readonly failOn?: readonly ("warn" | "no_data")[];
  readonly onResult?: (result: RuleResult, origin: ResultOrigin) => void;
  readonly onProgress?: (progress: RunProgress) => void;
}

export type Run = Session<RunOptions>;
