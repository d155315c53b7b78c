// Runs inside a webview: the other end of `webview.ts`.
import "./page.css";
import { messageOf } from "./errors";
import type { MessageFromPage, MessageToPage, PageApi } from "./page-messages";

declare function acquireVsCodeApi(): { postMessage(message: MessageFromPage): void };

type Remote<Api extends PageApi<Api>> = {
  readonly [Name in keyof Api]: (...argument: Parameters<Api[Name]>) => Promise<Awaited<ReturnType<Api[Name]>>>;
};

/** The extension's side of this page. Call it once. From then on, what the page does not catch is a notification. */
export function connect<Api extends PageApi<Api>>(onChanged?: () => void): Remote<Api> {
  const editor = acquireVsCodeApi();
  const report = (error: unknown): void => editor.postMessage({ failure: messageOf(error) });
  window.addEventListener("unhandledrejection", ({ reason }) => report(reason));
  // The browser's own notices, such as of a ResizeObserver's loop, come with no error.
  window.addEventListener("error", ({ error }) => error && report(error));
  const waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  let nextId = 0;
  window.addEventListener("message", ({ data }: MessageEvent<MessageToPage>) => {
    if (data.kind === "changed") return onChanged?.();
    if (data.kind === "result") waiting.get(data.id)?.resolve(data.result);
    else waiting.get(data.id)?.reject(new Error(data.message));
    waiting.delete(data.id);
  });
  const call = (name: string, argument: unknown): Promise<unknown> =>
    new Promise((resolve, reject) => {
      waiting.set(nextId, { resolve, reject });
      editor.postMessage({ id: nextId++, name, argument });
    });
  return new Proxy({} as Remote<Api>, { get: (_, name: string) => (argument: unknown) => call(name, argument) });
}

export { element } from "./element";
