import type { EngineSpec } from "../engine";
import type { Reply, Request } from "./remote";

export type ToChild =
  | { readonly type: "open"; readonly spec: EngineSpec; readonly scratch?: string }
  | { readonly type: "ask"; readonly line: number; readonly request: Request }
  | { readonly type: "hangUp"; readonly line: number };

export type FromChild =
  | { readonly type: "ready" }
  | { readonly type: "reply"; readonly line: number; readonly reply: Reply }
  /** Nothing of that line is running any more. */
  | { readonly type: "hungUp"; readonly line: number };

/** How long an engine has to stop by itself before its process is killed. */
export const GRACE_MS = 700;
