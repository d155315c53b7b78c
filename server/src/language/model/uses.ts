import { cached } from "../../base/text/groups";
import type { Project, Rule, Template } from "./types";

/** The rules that are made from each template, directly or through one of the project's own templates. */
export function rulesByTemplate(project: Project): Map<Template, Rule[]> {
  const users = new Map<Template, Rule[]>();
  for (const rule of project.datasets.flatMap((dataset) => dataset.rules)) {
    for (const { template } of rule.uses) {
      cached(users, template, () => []).push(rule);
      // What a built-in template is made of is its own affair.
      if (template.builtIn) break;
    }
  }
  return users;
}
