import { builtUpon } from "../../ide/edits/templates";
import type { Template } from "../../language/model/types";
import type { TemplateDetails, TemplateEntry } from "../../protocol/templates";
import { rulesByTemplate, signatureOf, writeArgument } from "../../workspace/project";
import type { OpenProject } from "../open-project";
import { ruleEntry } from "../rules";

export function templateEntry(project: OpenProject, template: Template, ruleCount: number): TemplateEntry {
  const { name, builtIn, folder, description, problems } = template;
  return {
    ...{ root: project.uri, name, builtIn, folder, description, ruleCount },
    signature: signatureOf(template),
    location: project.locationOf(template.location),
    problem: problems[0]?.message,
  };
}

export function templateDetails(project: OpenProject, template: Template): TemplateDetails {
  const rules = rulesByTemplate(project.model).get(template) ?? [];
  const settings = template.block.settings.filter(({ name }) => name !== "description" && name !== "example");
  return {
    ...templateEntry(project, template, rules.length),
    file: template.location.file,
    example: template.example,
    parameters: template.parameters.map(({ name, type, default: given }) => ({
      name,
      type,
      default: given && writeArgument(given),
    })),
    settings: settings.map(({ key, value }) => ({ key: key.text, value: value.text })),
    rules: rules.map((rule) => ruleEntry(project, rule)),
    builtUpon: builtUpon(project.model, template).map(({ name }) => name),
  };
}
