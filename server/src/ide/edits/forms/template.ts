import { UserError } from "../../../base/errors";
import { listOf } from "../../../base/text/prose";
import { VARIABLES } from "../../../language/model/sql";
import { PARAMETER_TYPES, type Project } from "../../../language/model/types";
import { codeTokens, isWord } from "../../../language/sql/tokens";
import { readVariable } from "../../../language/sql/variables";
import { appendBlocks } from "../blocks";
import { templateFolders } from "../folders";
import { freeFile, templateFolderPath } from "../paths";
import { copyTemplate, templateNamed } from "../templates";
import { choicesOf, type Filled, Form, type FormContext, type FormValues } from "./form";
import { askJudging, askSql, helpOf } from "./parts";

export function templateForm(context: FormContext, values: FormValues): Filled {
  const { project } = context;
  const form = new Form("New template", "Create Template", values);
  const name = form.name("Name");
  const folder = askFolder(form, project);
  const description = form.text("description", "Description");
  const help = "Write ${name} for a parameter, and ${tableName} for the rule's rows.";
  const { type, settings } = askSql(form, "template", help);
  const parameters = form.text("parameters", "Parameters", {
    initial: parametersIn(settings.map(([, sql]) => sql).join("\n")),
    help: `Each is name: type, with the type ${listOf(PARAMETER_TYPES)}.`,
  });
  const set = form.text("set", "Set", { help: helpOf("set") });
  const judging = askJudging(form, type === "metric" ? "each rule gives its own." : "one bad row fails.");
  return form.finish(context, () => {
    const header = `template ${newTemplateName(project, name)}${parameters && `(${parameters})`}`;
    const draft = { header, settings: [["description", description], ...settings, ["set", set], ...judging] } as const;
    const shown = appendBlocks(project, freeFile(project, templateFolderPath(folder), name), [draft]);
    return { edits: [shown], shown };
  });
}

export function copyForm(context: FormContext, values: FormValues): Filled {
  const { project } = context;
  const template = templateNamed(project, values.template ?? "");
  const form = new Form(`Copy ${template.name}`, "Copy Template", values);
  const name = form.name("Name", `${template.name}_copy`, project.templates.has);
  const folder = askFolder(form, project, template.folder);
  return form.finish(context, () => copyTemplate(project, template, newTemplateName(project, name), folder));
}

export function askFolder(form: Form, project: Project, initial?: string): string {
  const choices = choicesOf(templateFolders(project));
  return form.text("folder", "Folder", { initial, choices, help: "Under templates/, with / between levels." });
}

/** Taking a built-in's name would change every rule that uses it, so a form never does. */
export function newTemplateName(project: Project, name: string): string {
  const taken = project.templates.get(name);
  if (taken)
    throw new UserError("conflict", `There is a ${taken.builtIn ? "built-in " : ""}template named ${name} already.`);
  return name;
}

/** The variables of some SQL, each with the type that its name or its place suggests. */
function parametersIn(sql: string): string {
  const tokens = codeTokens(sql);
  const types = new Map<string, string>();
  for (const [index, token] of tokens.entries()) {
    const variable = token.kind === "variable" ? readVariable(token, undefined) : undefined;
    if (!variable || variable.operands || VARIABLES.includes(variable.name) || types.has(variable.name)) continue;
    const { name } = variable;
    const previous = tokens[index - 1]?.text === "(" ? tokens[index - 2] : tokens[index - 1];
    const named = PARAMETER_TYPES.find((type) => name.toLowerCase().split(/[_\d]/).includes(type));
    const isCompared = /^(<|>|=|!=|between$|like$)/i.test(previous?.text ?? "") || isWord(tokens[index - 3], "between");
    const placed = isWord(previous, "from", "join") ? "table" : isWord(previous, "in") ? "list" : undefined;
    types.set(name, named ?? placed ?? (isCompared ? "value" : "column"));
  }
  return [...types].map(([name, type]) => `${name}: ${type}`).join(", ");
}
