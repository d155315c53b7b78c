import { bare } from "../../language/model/findings";
import type { Project } from "../../language/model/types";
import type { Location } from "../../base/text/location";
import type { Target } from "./targets";

/** Where a rule file gives a target its name. */
export function declarationOf(project: Project, target: Target): Location | undefined {
  const location = ("repeatedAt" in target && target.repeatedAt) || nameOf(project, target);
  return location && bare(location);
}

function nameOf(project: Project, target: Target): Location | undefined {
  switch (target.kind) {
    case "template":
      return project.templates.get(target.name)?.location;
    case "connection":
      return project.connections.get(target.name)?.location;
    case "dataset":
    case "rule": {
      const [first = "", second] = target.name.split(".");
      const dataset = project.datasetNamed(first);
      return second ? dataset?.block.children.find(({ name }) => name?.text === second)?.name : dataset?.location;
    }
    case "parameter":
      return project.templates.get(target.template)?.parameters.find(({ name }) => name === target.name)?.location;
    case "local":
      return target.definition;
    default:
      return undefined;
  }
}

export function isSamePlace(a: Location | undefined, b: Location | undefined): boolean {
  return a?.file === b?.file && a?.start === b?.start;
}
