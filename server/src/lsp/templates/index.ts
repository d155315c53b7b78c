import { treeOf } from "../../ide/edits/change";
import { templateFolders } from "../../ide/edits/folders";
import { batchTargets } from "../../ide/edits/forms/batch";
import { ruleSnippet } from "../../ide/edits/insert-rule";
import { sourceNames } from "../../ide/edits/sources";
import { templateNamed } from "../../ide/edits/templates";
import { blockLog } from "../../workspace/git/block-log";
import { rulesByTemplate } from "../../workspace/project";
import type { Editor } from "../editor";
import { knowledgeOf, loadCatalogs, sourceOf } from "../sources/catalogs";
import { prepareAction, templateFiles } from "./actions";
import { templateDetails, templateEntry } from "./describe";
import * as protocol from "../../protocol/templates";

export function registerTemplates(editor: Editor): void {
  editor.answerIn(protocol.TemplatesRequest, async (project) => {
    const files = await templateFiles(project);
    const { model } = project;
    const rules = rulesByTemplate(model);
    const templates = [...model.templates.values()].map((each) =>
      templateEntry(project, each, rules.get(each)?.length ?? 0),
    );
    return { templates, folders: templateFolders(model, files) };
  });

  editor.answerIn(protocol.TemplateDetailsRequest, (project, { name }) =>
    templateDetails(project, templateNamed(project.model, name)),
  );

  editor.answerIn(protocol.TemplateLogRequest, (project, { name }) => {
    const template = templateNamed(project.model, name);
    if (template.builtIn) return { commits: [], hasUncommittedChanges: false };
    if (!editor.isTrusted) return null;
    return blockLog(project.root, treeOf(project.model, template), template.block, () => editor.changed(project));
  });

  editor.answer(protocol.RuleSnippetRequest, ({ name, uri, position }) => {
    const document = editor.documentAt(uri);
    const template = document?.view.model.templates.get(name);
    if (!document || !template) return null;
    const { view, tree } = document;
    const edit = ruleSnippet(view.model, tree, tree.lines.offsetAt(position), template);
    return edit ? { range: view.rangeOf(edit.location), newText: edit.text } : null;
  });

  editor.answerIn(protocol.TemplateActionRequest, (project, { action }) => prepareAction(editor, project, action));

  editor.answerIn(protocol.BatchTargetsRequest, async (project, { name }) => {
    const owners = sourceNames(project.model).flatMap((source) => sourceOf(project, source).owners);
    const problems = await loadCatalogs(project, owners);
    const { model } = project;
    const targets = batchTargets({ project: model, knowledge: knowledgeOf(project) }, templateNamed(model, name));
    return { targets, problems: [...new Set(problems.map(({ message }) => message))] };
  });
}
