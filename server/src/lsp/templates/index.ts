import type { Connection } from "vscode-languageserver";
import { templateFolders } from "../../ide/edits/folders";
import { batchTargets } from "../../ide/edits/forms/batch";
import { ruleSnippet } from "../../ide/edits/insert-rule";
import { sourceNames } from "../../ide/edits/sources";
import { templateNamed, treeOf } from "../../ide/edits/templates";
import { rulesByTemplate } from "../../language/model/uses";
import * as protocol from "../../protocol/templates";
import { answer } from "../answer";
import { blockLog } from "../../workspace/git/block-log";
import { knowledgeOf, loadCatalogs, sourceOf } from "../sources/catalogs";
import type { Workspace } from "../editor";
import { prepareAction, templateFiles } from "./actions";
import { templateDetails, templateEntry } from "./describe";

export function registerTemplates(connection: Connection, workspace: Workspace): void {
  answer(connection, protocol.TemplatesRequest, async ({ root }) => {
    const project = workspace.projectAt(root);
    const files = await templateFiles(project);
    const { model } = project;
    const rules = rulesByTemplate(model);
    const templates = [...model.templates.values()].map((each) =>
      templateEntry(project, each, rules.get(each)?.length ?? 0),
    );
    return { templates, folders: templateFolders(model, files) };
  });

  answer(connection, protocol.TemplateDetailsRequest, ({ root, name }) => {
    const project = workspace.projectAt(root);
    return templateDetails(project, templateNamed(project.model, name));
  });

  answer(connection, protocol.TemplateLogRequest, ({ root, name }) => {
    const project = workspace.projectAt(root);
    const template = templateNamed(project.model, name);
    if (template.builtIn) return { commits: [], hasUncommittedChanges: false };
    if (!workspace.isTrusted) return null;
    return blockLog(project.root, treeOf(project.model, template), template.block, () => workspace.changed(project));
  });

  answer(connection, protocol.RuleSnippetRequest, ({ name, uri, position }) => {
    const document = workspace.documentAt(uri);
    const template = document?.view.model.templates.get(name);
    if (!document || !template) return null;
    const { view, tree } = document;
    const edit = ruleSnippet(view.model, tree, tree.lines.offsetAt(position), template);
    return edit ? { range: view.rangeOf(edit.location), newText: edit.text } : null;
  });

  answer(connection, protocol.TemplateActionRequest, ({ root, action }) =>
    prepareAction(workspace, workspace.projectAt(root), action),
  );

  answer(connection, protocol.BatchTargetsRequest, async ({ root, name }) => {
    const project = workspace.projectAt(root);
    const owners = sourceNames(project.model).flatMap((source) => sourceOf(project, source).owners);
    const problems = await loadCatalogs(project, owners);
    const { model } = project;
    const targets = batchTargets({ project: model, knowledge: knowledgeOf(project) }, templateNamed(model, name));
    return { targets, problems: [...new Set(problems.map(({ message }) => message))] };
  });
}
