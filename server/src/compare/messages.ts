import type { EngineErrorKind, Row } from "../engines/engine";
import type { BreakBatch, ComparisonPlan, Side } from "./plan";

export type Call =
  /** `scratch` is a private folder that exists. */
  | { readonly call: "open"; readonly plan: ComparisonPlan; readonly scratch: string }
  | { readonly call: "add"; readonly side: Side; readonly rows: readonly Row[] }
  | { readonly call: "read"; readonly wantsRows: boolean };

export interface Reply {
  readonly batch?: BreakBatch;
  readonly error?: { readonly kind: EngineErrorKind; readonly message: string };
}
