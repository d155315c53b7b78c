import { basename } from "node:path";
import type { Connection } from "vscode-languageserver";
import type { Rule } from "../../language/model/types";
import { ProjectsRequest, RuleAtRequest, type RuleEntry, RulesRequest } from "../../protocol/rules";
import { touches } from "../../base/text/location";
import { answer } from "../answer";
import type { OpenProject } from "../open-project";
import { resultsOf } from "../../workspace/outcomes/project-results";
import type { Workspace } from "../editor";

export function registerRules(connection: Connection, workspace: Workspace): void {
  answer(connection, ProjectsRequest, () => {
    const entries = workspace.projects.map(({ uri, root, model, isLoose }) => ({
      entry: { root: uri, name: basename(root), hasFiles: model.files.size > 0 },
      isLoose,
    }));
    const withFiles = entries.filter(({ entry }) => entry.hasFiles);
    return (withFiles.length > 0 ? withFiles : entries.filter(({ isLoose }) => !isLoose)).map(({ entry }) => entry);
  });

  answer(connection, RulesRequest, ({ root }) => {
    const project = workspace.projectAt(root);
    return project.model.datasets.flatMap(({ rules }) => rules.map((rule) => ruleEntry(project, rule)));
  });

  answer(connection, RuleAtRequest, ({ textDocument, position }) => {
    const document = workspace.documentAt(textDocument.uri);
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
    last: resultsOf(project).standings.ofRule(rule),
  };
}
