import { commands, type Disposable, window } from "vscode";
import { messageOf } from "./errors";

/** Registers `dqrule.NAME`. A failure is shown as its message alone. */
export function registerAction<Arguments extends unknown[]>(
  name: string,
  action: (...parameters: Arguments) => unknown,
): Disposable {
  return commands.registerCommand(`dqrule.${name}`, async (...parameters: Arguments) => {
    try {
      return await action(...parameters);
    } catch (error) {
      showError(error);
      return undefined;
    }
  });
}

export function showError(error: unknown): void {
  // A notification makes a link of [text](target), and an error can quote a cell.
  void window.showErrorMessage(messageOf(error).replaceAll("](", "] ("));
}
