import { type DialectName, DIALECTS } from "../../dialects";
import type { Parameter, Project, Template } from "../../language/model/types";
import { type Column, isNumeric, isTemporal } from "../../language/sql/catalog";
import { settingNamed } from "../../language/syntax/tree";
import { builtInTemplate } from "../../project/template";
import { usedName } from "./templates";

/** The parameter that takes the column which a rule is about. Columns after a table are that table's. */
export function subjectOf({ parameters }: Template): Parameter | undefined {
  const first = parameters.find(({ type }) => type === "column" || type === "columns" || type === "table");
  return first?.type === "table" ? undefined : first;
}

/** In SQLite a column that declares no type may hold anything, and dates are kept as text. */
export function fits({ appliesTo }: Template, { kind }: Column, dialect: DialectName): boolean {
  const isLoose = DIALECTS[dialect].looseTypes !== undefined;
  const suits = {
    text: kind === "text",
    number: isNumeric(kind),
    date: isTemporal(kind) || (isLoose && kind === "text"),
    boolean: kind === "boolean",
  };
  return appliesTo.length === 0 || (kind === "other" && isLoose) || appliesTo.some((wanted) => suits[wanted]);
}

/** A setting of a template, or of one that it uses. */
export function inherited(project: Project, template: Template, ...keys: readonly string[]): string | undefined {
  const seen = new Set<Template>();
  for (let at: Template | undefined = template; at && !seen.has(at); at = usedBy(project, at)) {
    seen.add(at);
    const setting = settingNamed(at.block, ...keys);
    if (setting) return setting.value.text;
  }
  return undefined;
}

export function measuresValue(project: Project, template: Template): boolean {
  const unit = project.measureOf(template)?.unit;
  return unit === "number" || unit === "seconds";
}

/** For a template that leaves judging to its rules, the `warn` or `fail` of its example, or else a likely one. */
export function neededThreshold(project: Project, template: Template): [key: string, value: string] | undefined {
  const isLearned = /^(auto|dynamic)\b/i.test(inherited(project, template, "check", "verify") ?? "");
  if (!measuresValue(project, template) || isLearned || inherited(project, template, "warn", "fail")) return undefined;
  const example = /^(check|verify):/m.test(template.example ?? "") ? "" : (template.example ?? "");
  const [, key = "fail", value] = /^(warn|fail):[ \t]*(.+)$/m.exec(example) ?? [];
  const isChange = /^(day|avg|previous)/i.test(inherited(project, template, "verify") ?? "");
  return [key, value ?? (isChange ? "> 50%" : project.measureOf(template)?.unit === "seconds" ? "> 24h" : "> 0")];
}

function usedBy(project: Project, { block, builtIn }: Template): Template | undefined {
  const name = usedName(block) ?? "";
  return builtIn ? builtInTemplate(name) : project.templates.get(name);
}
