import { setFlagsFromString } from "node:v8";
import { createConnection } from "vscode-languageserver/node";
import { CAPABILITIES } from "./capabilities";
import { registerDenoise } from "./denoise";
import { registerEditing } from "./editing";
import { serve } from "./lifecycle";
import { registerCharts } from "./results/charts";
import { registerGrids } from "./results/grids";
import { registerRuns } from "./runs";
import { registerSidebar } from "./sidebar";
import { Workspace } from "./editor";

// Left alone, V8 lets the heap grow to four times what is in use, and this process lives as long as the editor.
setFlagsFromString("--heap-growing-percent=30");

const connection = createConnection();
const workspace = new Workspace();

registerEditing(connection, workspace);
registerRuns(connection, workspace);
registerGrids(connection, workspace);
registerCharts(connection, workspace);
registerDenoise(connection, workspace);
registerSidebar(connection, workspace);

serve(connection, workspace, CAPABILITIES);
