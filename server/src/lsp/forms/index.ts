import { UserError } from "../../base/errors";
import { listOf } from "../../base/text/prose";
import { type Change, textsAfter } from "../../ide/edits/change";
import { batchForm } from "../../ide/edits/forms/batch";
import { connectionForm } from "../../ide/edits/forms/connection";
import type { Filled, FormContext } from "../../ide/edits/forms/form";
import { generateForm } from "../../ide/edits/forms/generate";
import { ruleForm } from "../../ide/edits/forms/rule";
import { copyForm, templateForm } from "../../ide/edits/forms/template";
import { FILES, sourceNames } from "../../ide/edits/sources";
import { Schema } from "../../ide/schema";
import { type FormParams, FormRequest, SubmitFormRequest } from "../../protocol/forms";
import { findRule } from "../../workspace/project";
import { foldersToMake } from "../changes/commit";
import { prepare } from "../changes/prepare";
import type { Editor } from "../editor";
import type { OpenProject } from "../open-project";
import { knowledgeOf, loadCatalogs, sourceOf } from "../sources/catalogs";
import { loginOf } from "../sources/passwords";
import { checkedByEngines } from "./engine-check";

export function registerForms(editor: Editor): void {
  editor.answerIn(FormRequest, async (project, params) => {
    const { state, change } = await fill(project, params);
    return change ? { ...state, errors: [...state.errors, ...obstaclesOnDisk(project, change)] } : state;
  });

  editor.answerIn(SubmitFormRequest, async (project, params, signal) => {
    const { state, change, addsConnection } = await fill(project, params);
    if (!change) throw new UserError("usage", state.errors[0] ?? `Fill in ${listOf(state.missing, "and")}.`);
    if (!addsConnection) return { change: prepare(project, change) };

    const added = project.edited.modelWith(textsAfter(project.model, change)).connections.get(addsConnection.name)!;
    if (addsConnection.isTested) await project.workspace.testConnection(added, params.values.password, signal);
    // The project file may have been edited during the test.
    return { change: prepare(project, (await fill(project, params)).change ?? change), login: loginOf(added) };
  });
}

/** A form knows only the project's rule files, and any other file may be in the way. */
function obstaclesOnDisk(project: OpenProject, change: Change): string[] {
  try {
    foldersToMake(project.root, prepare(project, change).files);
    return [];
  } catch (error) {
    if (error instanceof UserError) return [error.message];
    throw error;
  }
}

async function fill(project: OpenProject, { form, values }: FormParams): Promise<Filled> {
  const contextNow = (): FormContext => ({
    project: project.model,
    rebuild: project.edited.modelWith,
    knowledge: knowledgeOf(project),
  });
  switch (form) {
    case "template":
      return templateForm(contextNow(), values);
    case "copy":
      return copyForm(contextNow(), values);
    case "connection":
      return connectionForm(contextNow(), values);
    case "batch": {
      const context = contextNow();
      return checkedByEngines(project, context.project, batchForm(context, values));
    }
    case "rule": {
      const names = sourceNames(project.model);
      const name = names.find((each) => each === values.source) ?? names[0];
      const source = name === undefined ? undefined : sourceOf(project, name);
      // A file is read only once it is chosen, or a query may name it.
      const isWanted = ({ name: own }: { name: string }): boolean =>
        Object.values(values).some((value) => value?.includes(own));
      const problems = await loadCatalogs(
        project,
        source?.owners.filter((owner) => name !== FILES || isWanted(owner)) ?? [],
      );
      const context = contextNow();
      const { state, change } = await ruleForm(context, values);
      const warnings = [...problems.map(({ message }) => message), ...state.warnings];
      return checkedByEngines(project, context.project, { state: { ...state, warnings }, change });
    }
    case "generate": {
      const { dataset } = findRule(project.model, values.rule ?? "");
      await project.workspace.loadCatalogsOf(project.model, dataset);
      const context = contextNow();
      const rule = findRule(context.project, values.rule ?? "");
      const schema = Schema.of(rule.dataset, context.project, context.knowledge);
      if (
        rule.problems.length > 0 ||
        (schema.ownName === undefined ? !schema.connection || schema.catalog : schema.own)
      ) {
        return generateForm(context, values, rule);
      }
      const [problem] = await loadCatalogs(project, [schema.connection ?? rule.dataset]);
      throw new UserError(
        "unknown-table",
        `Its columns are not known, so they cannot become parameters. ${problem?.message ?? `There is no table ${schema.ownName}.`}`,
      );
    }
  }
}
