import { UserError } from "../../base/errors";
import { didYouMean } from "../../base/text/names";
import { listOf } from "../../base/text/prose";
import { ProjectBuilder, writeArgument } from "../../workspace/project";
import { openPaths } from "../open";
import { writeOutput } from "../output";
import { type ListedTemplate, listTemplates } from "../templates/listing";
import { referencePage } from "../templates/markdown";
import { details, overview } from "../templates/text";
import { coloursFor } from "../terminal";

interface Options {
  readonly format: "text" | "json" | "markdown";
  readonly builtIn?: true;
}

export async function main(name: string | undefined, { format, builtIn }: Options): Promise<number> {
  const project = builtIn ? new ProjectBuilder().build(new Map()) : openPaths([], undefined).project;
  const all = listTemplates(project);
  const chosen = name === undefined ? undefined : named(name, all);
  const listed = chosen ? [chosen] : all;
  const colours = coloursFor(process.stdout.isTTY);
  if (format === "json") await writeOutput(`${JSON.stringify({ templates: listed.map(toJson) }, null, 2)}\n`);
  else if (format === "markdown") await writeOutput(referencePage(listed));
  else if (chosen) await writeOutput(details(chosen, project, colours));
  else await writeOutput(overview(all, colours, process.stdout.columns || Infinity));
  return 0;
}

function named(name: string, all: readonly ListedTemplate[]): ListedTemplate {
  const found = all.find(({ template }) => template.name === name);
  if (found) return found;
  const names = all.map(({ template }) => template.name);
  const similar = names.filter((other) => other.includes(name.toLowerCase())).slice(0, 8);
  const hint = similar.length > 0 ? ` Did you mean ${listOf(similar)}?` : didYouMean(name, names);
  throw new UserError("not-found", `There is no template "${name}".${hint || ' "dqrule templates" lists them.'}`);
}

function toJson({ template, usedBy }: ListedTemplate): object {
  const { name, builtIn, folder, description = null, example = null } = template;
  const parameters = template.parameters.map((parameter) => ({
    name: parameter.name,
    type: parameter.type,
    default: parameter.default ? writeArgument(parameter.default) : null,
  }));
  return { name, builtIn, folder, description, usedBy, parameters, example };
}
