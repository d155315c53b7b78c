import { basename } from "node:path";
import { touches } from "../../base/text/location";
import type { Rule } from "../../language/model/types";
import { ProjectsRequest, RuleAtRequest, type RuleEntry, RulesRequest } from "../../protocol/rules";
import type { Editor } from "../editor";
import type { OpenProject } from "../open-project";

export function registerRules(editor: Editor): void {
  editor.answer(ProjectsRequest, () => {
    const withFiles = editor.projects.filter(({ model }) => model.files.size > 0);
    const hasFiles = withFiles.length > 0;
    const shown = hasFiles ? withFiles : editor.projects.filter(({ isLoose }) => !isLoose);
    return shown.map(({ uri, root }) => ({ root: uri, name: basename(root), hasFiles }));
  });

  editor.answerIn(RulesRequest, (project) => {
    return project.model.datasets.flatMap(({ rules }) => rules.map((rule) => ruleEntry(project, rule)));
  });

  editor.answer(RuleAtRequest, ({ textDocument, position }) => {
    const document = editor.documentAt(textDocument.uri);
    if (!document) return null;
    const offset = document.tree.lines.offsetAt(position);
    const rules = document.project.model.files.get(document.file)?.datasets.flatMap((dataset) => dataset.rules);
    const rule = rules?.find(({ block: { location, indent } }) =>
      touches({ ...location, start: location.start - indent.length }, offset),
    );
    return rule ? { root: document.project.uri, id: rule.id } : null;
  });
}

export function ruleEntry(project: OpenProject, rule: Rule): RuleEntry {
  const { id, title, description, library, owner } = rule;
  const location = project.locationOf(rule.location);
  return {
    root: project.uri,
    id,
    location,
    title,
    description,
    library,
    owner,
    last: project.results.standings.ofRule(rule),
  };
}
