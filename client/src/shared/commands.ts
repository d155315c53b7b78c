import { commands, type Disposable } from "vscode";
import { reporting } from "./messages";

export const ROW_IS_GONE = "Nothing was done, since that row has just changed. Choose it again.";

/** Registers `dqrule.NAME`. A failure is shown as its message alone. */
export function registerAction<Arguments extends unknown[]>(
  name: string,
  action: (...parameters: Arguments) => unknown,
): Disposable {
  return commands.registerCommand(`dqrule.${name}`, reporting(action));
}

/** A command in a row's menu, or of its click. VS Code gives it no row if that left the view under the click. */
export function registerRowAction<Subject>(name: string, action: (subject: Subject) => unknown): Disposable {
  return registerAction(name, (row?: { readonly subject: Subject } | null) => {
    if (!row) throw new Error(ROW_IS_GONE);
    return action(row.subject);
  });
}
