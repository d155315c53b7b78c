// Runs inside a webview: the other end of `webview.ts`.
import "./page.css";
import type { MessageToPage, PageApi, PageCall } from "./page-messages";

declare function acquireVsCodeApi(): { postMessage(call: PageCall): void };

type Remote<Api extends PageApi<Api>> = {
  readonly [Name in keyof Api]: (...argument: Parameters<Api[Name]>) => Promise<Awaited<ReturnType<Api[Name]>>>;
};

/** The extension's side of this page. Call it once. */
export function connect<Api extends PageApi<Api>>(onChanged?: () => void): Remote<Api> {
  const editor = acquireVsCodeApi();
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
