import { createConnection } from "vscode-languageserver/node";
import { CAPABILITIES } from "./capabilities";
import { registerDiagnostics } from "./editing/diagnostics";
import { serve } from "./lifecycle";
import { Workspace } from "./workspace";

const connection = createConnection();
const workspace = new Workspace();

registerDiagnostics(connection, workspace);

serve(connection, workspace, CAPABILITIES);
