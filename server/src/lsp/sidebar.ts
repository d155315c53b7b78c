import type { Connection } from "vscode-languageserver";
import { registerChanges } from "./changes";
import { registerForms } from "./forms";
import { registerMetrics } from "./metrics";
import { registerNotebooks } from "./notebooks";
import { registerRules } from "./rules";
import { registerSources } from "./sources";
import { registerEnvironments } from "./sources/environments";
import { registerPasswords } from "./sources/passwords";
import { registerSuggest } from "./sources/suggest";
import { registerTemplates } from "./templates";
import type { Workspace } from "./editor";

export function registerSidebar(connection: Connection, workspace: Workspace): void {
  registerChanges(connection, workspace);
  registerForms(connection, workspace);
  registerRules(connection, workspace);
  registerTemplates(connection, workspace);
  registerSources(connection, workspace);
  registerEnvironments(connection, workspace);
  registerPasswords(connection, workspace);
  registerSuggest(connection, workspace);
  registerMetrics(connection, workspace);
  registerNotebooks(connection, workspace);
}
