import { holdsSql, type Key, type ValueType } from "../../../language/model/key";
import { KEYWORDS } from "../../../language/model/keywords";
import type { SettingDraft } from "../../../language/syntax/write";
import { methodsOf } from "../../../project/judging";
import { KEYS, KEYS_IN, SQL_MEASURES } from "../../../project/keys";
import { CHECK_HELP } from "../../help";
import { choicesOf, type FieldOptions, type Form } from "./form";

const CHECK_CHOICES = KEYWORDS.check.map((value) => ({ value, label: `${value}: ${CHECK_HELP[value].short}` }));

export interface OwnSql {
  /** What kind of SQL the chosen measure takes. */
  readonly type: ValueType;
  readonly sql: string;
  readonly settings: SettingDraft[];
}

/** A rule starts as a query, and a template as a condition. */
export function askSql(form: Form, block: "rule" | "template", help?: string): OwnSql {
  const ask = (field: string, label: string, { examples }: Key, options: FieldOptions): string =>
    form.code(field, label, { ...options, placeholder: examples?.at(block === "rule" ? 0 : -1) });
  const initial = SQL_MEASURES.find(({ type }) => type === (block === "rule" ? "query" : "predicate"))?.name;
  const choices = SQL_MEASURES.map(({ name, label }) => ({ value: name, label }));
  const measure = KEYS_IN.rule.get(form.choice("measure", "The SQL is", choices, { initial }))!;
  const sql = ask("sql", "SQL", measure, { isRequired: true, help });
  const settings: SettingDraft[] = [[measure.name, sql]];
  const tested = KEYS.find((key) => key.goesWith === measure.name && holdsSql(key));
  if (tested)
    settings.push([tested.name, ask("tested", tested.label ?? tested.name, tested, { help: helpOf(tested.name) })]);
  return { type: measure.type, sql, settings };
}

/** A check, then only the methods and the thresholds that fit it. `inherited` holds with no threshold. */
export function askJudging(form: Form, inherited: string | undefined, isAge = false): SettingDraft[] {
  const check = form.choice("check", "Check", CHECK_CHOICES);
  const methods = methodsOf(check);
  const wanted = methods.find(({ name }) => name === form.values.verify) ?? methods[0]!;
  form.choice("verify", "Verification", choicesOf(methods.map(({ name }) => name)), { help: wanted.help });
  const verify: SettingDraft = ["verify", check !== "numeric" && wanted.name];
  if (wanted.thresholds === "none") return [verify];
  const examples = {
    any: isAge ? ["> 24h", "> 3d"] : ["> 0", "> 100"],
    percent: ["> 10%", "> 50%"],
    deviations: ["> 2", "> 3"],
  };
  return [verify, ...askThresholds(form, examples[wanted.thresholds], check === "numeric" ? inherited : undefined)];
}

export function askThresholds(
  form: Form,
  [mild, severe]: readonly string[],
  inherited: string | undefined,
): SettingDraft[] {
  const warn = form.text("warn", "Warn when", { placeholder: `such as ${mild}` });
  const help = inherited && `With neither: ${inherited}`;
  const fail = form.text("fail", "Fail when", { placeholder: `such as ${severe}`, help });
  return Object.entries({ warn, fail });
}

export function helpOf(key: string): string {
  return KEYS_IN.rule.get(key)!.help.replaceAll("`", "");
}
