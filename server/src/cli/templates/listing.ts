import { groupBy } from "../../base/text/groups";
import type { Project, Template } from "../../language/model/types";
import { rulesByTemplate } from "../../workspace/project";

export interface ListedTemplate {
  readonly template: Template;
  /** The ids of the rules that are made from it, directly or through one of the project's own templates. */
  readonly usedBy: readonly string[];
}

/** The project's own templates first, each kind by folder, and within a folder in the order of their files. */
export function listTemplates(project: Project): ListedTemplate[] {
  const users = rulesByTemplate(project);
  const listed = [...project.templates.values()].map((template) => ({
    template,
    usedBy: (users.get(template) ?? []).map(({ id }) => id),
  }));
  return listed.sort(
    ({ template: a }, { template: b }) => +a.builtIn - +b.builtIn || a.folder.localeCompare(b.folder, "en"),
  );
}

/** By a heading for each folder, in the order given. */
export function byFolder(listed: readonly ListedTemplate[]): Map<string, ListedTemplate[]> {
  return groupBy(listed, ({ template: { builtIn, folder } }) =>
    builtIn ? folder : `this project${folder && `: ${folder}`}`,
  );
}
