import { createConnection } from "vscode-languageserver/node";
import { CAPABILITIES } from "./capabilities";
import { registerEditing } from "./editing";
import { serve } from "./lifecycle";
import { Workspace } from "./workspace";

const connection = createConnection();
const workspace = new Workspace();

registerEditing(connection, workspace);

serve(connection, workspace, CAPABILITIES);
