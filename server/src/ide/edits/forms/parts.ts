import { KEYWORDS } from "../../../language/model/keywords";
import { methodsOf } from "../../../project/judging";
import { KEYS_IN } from "../../../project/keys";
import type { SettingDraft } from "../blocks";
import type { Choice, Form } from "./form";

const MEASURES = [
  { value: "expect", label: "A condition that every row must meet" },
  { value: "forbid", label: "A condition that no row may meet" },
  { value: "failed_rows", label: "A query that returns the bad rows" },
  { value: "metric", label: "An aggregate or a query that gives one number" },
] as const satisfies readonly Choice[];

export type SqlMeasure = (typeof MEASURES)[number]["value"];

const CHECK_LABELS = {
  numeric: "numeric: the value itself",
  fluctuation: "fluctuation: against earlier days",
  auto: "auto: against a learned band",
};

export interface OwnSql {
  readonly measure: SqlMeasure;
  readonly sql: string;
  readonly settings: SettingDraft[];
}

export function askSql(form: Form, initial: SqlMeasure, examples: Record<SqlMeasure, string>, help?: string): OwnSql {
  const measure = form.choice("measure", "The SQL is", MEASURES, { initial }) as SqlMeasure;
  const sql = form.code("sql", "SQL", { isRequired: true, placeholder: examples[measure], help });
  const tested =
    measure === "failed_rows" &&
    form.code("tested", "Tested rows", {
      placeholder: "SELECT count(*) FROM ${tableName}",
      help: helpOf("tested_rows"),
    });
  return {
    measure,
    sql,
    settings: [
      [measure, sql],
      ["tested_rows", tested],
    ],
  };
}

export interface JudgingOptions {
  /** What holds when no threshold is given. */
  readonly inherited?: string;
  readonly isAge?: boolean;
}

/** A check, then only the verification methods and the threshold forms that fit it. */
export function askJudging(form: Form, { inherited, isAge }: JudgingOptions = {}): SettingDraft[] {
  const check = form.choice(
    "check",
    "Check",
    KEYWORDS.check.map((value) => ({ value, label: CHECK_LABELS[value] })),
  );
  const methods = methodsOf(check);
  const wanted = methods.find(({ name }) => name === form.values.verify) ?? methods[0]!;
  form.choice(
    "verify",
    "Verification",
    methods.map(({ name }) => ({ value: name })),
    { help: wanted.help },
  );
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
  return [
    ["warn", form.text("warn", "Warn when", { placeholder: `such as ${mild}` })],
    [
      "fail",
      form.text("fail", "Fail when", {
        placeholder: `such as ${severe}`,
        help: inherited && `With neither: ${inherited}`,
      }),
    ],
  ];
}

export function helpOf(key: string): string {
  return KEYS_IN.rule.get(key)!.help.replaceAll("`", "");
}
