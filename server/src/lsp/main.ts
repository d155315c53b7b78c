import { createConnection } from "vscode-languageserver/node";
import { CAPABILITIES } from "./capabilities";
import { registerDenoise } from "./denoise";
import { registerEditing } from "./editing";
import { serve } from "./lifecycle";
import { registerCharts } from "./results/charts";
import { registerGrids } from "./results/grids";
import { registerRuns } from "./runs";
import { registerSidebar } from "./sidebar";
import { Workspace } from "./workspace";

const connection = createConnection();
const workspace = new Workspace();

registerEditing(connection, workspace);
registerRuns(connection, workspace);
registerGrids(connection, workspace);
registerCharts(connection, workspace);
registerDenoise(connection, workspace);
registerSidebar(connection, workspace);

serve(connection, workspace, CAPABILITIES);
