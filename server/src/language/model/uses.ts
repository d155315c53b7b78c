import { cached } from "../../base/text/groups";
import type { Project, Rule, Template } from "./types";

const usersByProject = new WeakMap<Project, Map<Template, Rule[]>>();

/** The rules that are made from each template, directly or through one of the project's own templates. */
export function rulesByTemplate(project: Project): ReadonlyMap<Template, readonly Rule[]> {
  return cached(usersByProject, project, () => {
    const users = new Map<Template, Rule[]>();
    for (const rule of project.datasets.flatMap((dataset) => dataset.rules)) {
      for (const { template } of rule.uses) {
        cached(users, template, () => []).push(rule);
        // A template that a built-in one uses does not count as used by the rule.
        if (template.builtIn) break;
      }
    }
    return users;
  });
}
