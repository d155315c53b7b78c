import { commands, type Disposable } from "vscode";
import { reporting } from "./messages";

export { showError } from "./messages";

/** Registers `dqrule.NAME`. A failure is shown as its message alone. */
export function registerAction<Arguments extends unknown[]>(
  name: string,
  action: (...parameters: Arguments) => unknown,
): Disposable {
  return commands.registerCommand(`dqrule.${name}`, reporting(action));
}
