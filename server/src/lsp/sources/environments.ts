import type { Connection } from "vscode-languageserver";
import { environmentNames } from "../../project/disk/environment";
import { ChooseEnvironmentRequest, EnvironmentsRequest } from "../../protocol/sources";
import { answer } from "../answer";
import type { Workspace } from "../editor";

export function registerEnvironments(connection: Connection, workspace: Workspace): void {
  answer(connection, EnvironmentsRequest, ({ root }) => {
    const project = workspace.projectAt(root);
    return { root, names: environmentNames(project.root).sort(), chosen: project.edited.environmentName };
  });

  answer(connection, ChooseEnvironmentRequest, ({ root, name }) => {
    const project = workspace.projectAt(root);
    project.edited.setEnvironment(name);
    workspace.changed(project);
    return null;
  });
}
