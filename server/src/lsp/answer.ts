import { type CancellationToken, type Connection, LSPErrorCodes, type RequestType } from "vscode-languageserver";
import { ResponseError } from "vscode-languageserver";
import { messageOf } from "../base/text/prose";

/** Handles a request. A failure reaches the editor as its bare message, and cancelling aborts the signal. */
export function answer<Params, Result>(
  connection: Connection,
  type: RequestType<Params, Result, void>,
  handler: (params: Params, signal: AbortSignal) => Result | Promise<Result>,
): void {
  connection.onRequest(type.method, async (params: Params, token: CancellationToken) => {
    const stop = new AbortController();
    if (token.isCancellationRequested) stop.abort();
    const listener = token.onCancellationRequested(() => stop.abort());
    try {
      return await handler(params, stop.signal);
    } catch (error) {
      if (stop.signal.aborted) return new ResponseError(LSPErrorCodes.RequestCancelled, "It was stopped.");
      return new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error));
    } finally {
      listener.dispose();
    }
  });
}
