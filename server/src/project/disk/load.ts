import { ProjectBuilder } from "../project";
import type { Project } from "../../language/model/types";
import { loadEnvironment } from "./environment";
import { readRuleFiles } from "./files";

/** The project at `root`, as it is on disk. */
export function loadProject(root: string, environmentName?: string): Project {
  return new ProjectBuilder().build(readRuleFiles(root), loadEnvironment(root, environmentName));
}
