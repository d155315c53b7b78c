import { CancellationError, window } from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { messageOf } from "./errors";

/** Notifications and prompts make a link of [text](target), which a cell, a name or a URL could spell. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** Shows a failure as its message alone. What the user stopped is no failure. */
export function showError(error: unknown): void {
  const wasStopped =
    error instanceof CancellationError ||
    (error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled);
  if (!wasStopped) void window.showErrorMessage(withoutLinks(messageOf(error)));
}

/** VS Code only logs what a listener throws. Wrap each one that can fail, so that the user is told. */
export function reporting<Arguments extends unknown[], Result>(
  work: (...parameters: Arguments) => Result,
): (...parameters: Arguments) => Promise<Awaited<Result> | undefined> {
  return async (...parameters): Promise<Awaited<Result> | undefined> => {
    try {
      return await work(...parameters);
    } catch (error) {
      showError(error);
      return undefined;
    }
  };
}

/** Starts work that nothing waits for. */
export function start(work: () => unknown): void {
  void reporting(work)();
}

/** A notification, with a button for each action. */
export function inform(message: string, actions: Readonly<Record<string, () => unknown>> = {}): void {
  start(async () => {
    const choice = await window.showInformationMessage(withoutLinks(message), ...Object.keys(actions));
    if (choice !== undefined) await actions[choice]?.();
  });
}

export function warn(message: string): void {
  void window.showWarningMessage(withoutLinks(message));
}
