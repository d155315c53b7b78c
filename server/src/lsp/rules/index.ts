import { basename } from "node:path";
import { touches } from "../../base/text/location";
import { rulesOf } from "../../ide/context";
import type { Rule } from "../../language/model/types";
import { ProjectsRequest, RuleAtRequest, type RuleEntry, RulesRequest } from "../../protocol/rules";
import { answerOn } from "../editing/context";
import type { Editor } from "../editor";
import type { OpenProject } from "../open-project";

export function registerRules(editor: Editor): void {
  editor.answer(ProjectsRequest, () => {
    const withFiles = editor.projects.filter(({ model }) => model.files.size > 0);
    const hasFiles = withFiles.length > 0;
    const shown = hasFiles ? withFiles : editor.projects.filter(({ isLoose }) => !isLoose);
    return shown.map(({ uri, root }) => ({ root: uri, name: basename(root), hasFiles }));
  });

  editor.answerIn(RulesRequest, (project) => rulesOf(project.model).map((rule) => ruleEntry(project, rule)));

  answerOn(editor, RuleAtRequest, ({ project, file }, offset) => {
    const rules = project.model.files.get(file)?.datasets.flatMap((dataset) => dataset.rules);
    const rule = rules?.find(({ block: { location, indent } }) =>
      touches({ ...location, start: location.start - indent.length }, offset),
    );
    return rule && { root: project.uri, id: rule.id };
  });
}

export function ruleEntry(project: OpenProject, rule: Rule): RuleEntry {
  const { id, title, description, library, owner } = rule;
  const location = project.locationOf(rule.location);
  const last = project.results.standings.ofRule(rule);
  return { root: project.uri, id, location, title, description, library, owner, last };
}
