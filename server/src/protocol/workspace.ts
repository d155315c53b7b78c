import { NotificationType0, RequestType } from "vscode-languageserver-protocol";

export interface InitializationOptions {
  /** Left out, the workspace is trusted. While it is not, nothing connects or runs. */
  readonly trusted?: boolean;
  /** The client has our commands, and shows documents of `BUILT_IN_SCHEME`. */
  readonly isExtension?: boolean;
}

export const TrustGrantedNotification = new NotificationType0("dqrule/trustGranted");

/** The scheme of the files that the built-in templates are written in. */
export const BUILT_IN_SCHEME = "dqrule-built-in";

export const BuiltInTextRequest = new RequestType<{ uri: string }, string, void>("dqrule/builtInText");
