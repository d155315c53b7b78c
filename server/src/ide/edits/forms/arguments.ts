import { writeArgument } from "../../../language/model/arguments";
import type { Parameter, Project, Template } from "../../../language/model/types";
import { parseNumber, writeName, writeText } from "../../../language/model/values";
import type { Table } from "../../../language/sql/catalog";
import { type SettingDraft, writeCall } from "../../../language/syntax/write";
import type { Source } from "../sources";
import { fits, inherited, measuresValue, subjectOf } from "../template-traits";
import type { Choice, Form } from "./form";
import { askJudging, askThresholds } from "./parts";

export const UNCHOSEN: Choice = { value: "", label: "Choose…" };

const HINTS: Partial<Record<Parameter["type"], string>> = {
  columns: "columns, separated by commas",
  list: "values, separated by commas",
  duration: "such as 90m, 24h or 7d",
};

export interface Call {
  /** What the user gave for the column that the rule is about. */
  readonly subject: string;
  /** The value of `use`, for one column. Values go in quotes for a column of text, so that 007 stays 007. */
  write(subject: string, isOnText: boolean): string;
}

export function tableChoices(source: Source): Choice[] {
  return source.tables.map((table) => ({ value: source.schema.settingName(table) }));
}

export function columnChoices(table: Table | undefined): Choice[] {
  return (table?.columns ?? []).map(({ name, type }) => ({
    value: writeName(name),
    label: type ? `${name} · ${type}` : name,
  }));
}

/** A field for each of a template's parameters. With no table, the caller has its own columns for the subject. */
export function askArguments(
  form: Form,
  template: Template,
  source: Source,
  own: Table | undefined,
  asksSubject: boolean,
): Call {
  const subject = subjectOf(template);
  const typed = new Map<Parameter, string>();
  let table = own;
  const ask = (parameter: Parameter): string => {
    const { name, type, default: given } = parameter;
    const field = parameter === subject ? "column" : `argument.${name}`;
    const label = name[0]!.toUpperCase() + name.slice(1).replaceAll("_", " ");
    const isRequired = !given;
    const choose = (choices: Choice[]): string =>
      form.choice(field, label, [isRequired ? UNCHOSEN : { value: "" }, ...choices], { isRequired });
    const columns = columnChoices(table);
    if (type === "table") return choose(tableChoices(source));
    if (type === "column" && table)
      return choose(parameter === subject ? fittingFirst(columns, table, template, source) : columns);
    const fallback = given?.type === "null" ? "optional" : given && writeArgument(given);
    const choices = type === "columns" ? columns : undefined;
    return form.text(field, label, { isRequired, choices, placeholder: fallback ?? HINTS[type] ?? type });
  };
  for (const parameter of template.parameters.filter((each) => asksSubject || each !== subject)) {
    const answer = ask(parameter);
    typed.set(parameter, answer);
    if (parameter.type === "table") table = source.find(answer);
  }
  return {
    subject: (subject && typed.get(subject)) ?? "",
    write(column, isOnText) {
      const given = template.parameters.filter((each) => (each === subject ? column : typed.get(each)));
      const written = given.map((parameter, index) => {
        const text = spelled(parameter, parameter === subject ? column : typed.get(parameter)!, isOnText);
        return template.parameters[index] === parameter ? text : `${parameter.name} = ${text}`;
      });
      return writeCall(template.name, written);
    },
  };
}

/** A template that only measures can be judged in any way. Any other takes thresholds in place of its own. */
export function askTemplateJudging(form: Form, project: Project, template: Template): SettingDraft[] {
  const own = ["warn", "fail"]
    .flatMap((key) => inherited(project, template, key)?.replace(/^/, `${key} when `) ?? [])
    .join(", ");
  const unit = project.measureOf(template)?.unit;
  const check = inherited(project, template, "verify", "check");
  if (unit === "outcome" || /^(auto|dynamic)\b/i.test(check ?? "")) return [];
  if (!measuresValue(project, template)) return askThresholds(form, ["> 0", "> 2%"], own || "one bad row fails.");
  return own || check
    ? askThresholds(form, ["> 0", "> 100"], own || undefined)
    : askJudging(form, undefined, unit === "seconds");
}

function fittingFirst(choices: Choice[], { columns }: Table, template: Template, { schema }: Source): Choice[] {
  const suits = choices.filter((_, index) => fits(template, columns[index]!, schema.dialect));
  return [
    ...suits,
    ...choices.filter((choice) => !suits.includes(choice)).map((choice) => ({ ...choice, group: "Of other types" })),
  ];
}

function spelled({ type }: Parameter, typed: string, isOnText: boolean): string {
  const literal = (text: string, mustBeText: boolean): string =>
    /^'(?:[^']|'')*'$/.test(text) || (!mustBeText && (parseNumber(text) !== undefined || /^(true|false)$/i.test(text)))
      ? text
      : writeText(text);
  const items = (typed.replace(/^\[(.*)\]$/, "$1").match(/\s*(?:'(?:[^']|'')*'|"(?:[^"]|"")*")\s*(?=,|$)|[^,]+/g) ?? [])
    .map((item) => item.trim())
    .filter(Boolean);
  const column = (text: string): string => (/^(".+"|\$\{column\})$/.test(text) ? text : writeName(text));
  if (type === "text" || type === "value") return literal(typed, type === "text" || isOnText);
  if (type === "list") return `[${items.map((item) => literal(item, isOnText)).join(", ")}]`;
  if (type === "columns") return items.length === 1 ? column(items[0]!) : `[${items.map(column).join(", ")}]`;
  return type === "column" ? column(typed) : typed;
}
