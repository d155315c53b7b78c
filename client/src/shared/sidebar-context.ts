import type { ExtensionContext } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { FormName, FormValues } from "../../../server/src/protocol/forms";
import type { Changes } from "./changes";

/** What the sidebar's views share. */
export interface Sidebar {
  readonly context: ExtensionContext;
  readonly client: LanguageClient;
  readonly changes: Changes;
  /** With no root, asks for the project if there are several. `values` are the form's first answers. */
  readonly openForm: (form: FormName, root?: string, values?: FormValues) => Promise<void>;
}
