import { UserError } from "../../../base/errors";
import { groupBy } from "../../../base/text/groups";
import type { TextEdit } from "../../../base/text/location";
import { counted } from "../../../base/text/prose";
import { dataColumns } from "../../../compile/names";
import type { Template } from "../../../language/model/types";
import { writeName } from "../../../language/model/values";
import { claimName } from "../../../language/syntax/names";
import type { BlockDraft } from "../../../language/syntax/write";
import { appendBlocks, appendMembers, memberNames } from "../blocks";
import { treeOf } from "../change";
import { ruleFileFor, Source, sourceNames } from "../sources";
import { fits, subjectOf } from "../template-traits";
import { templateNamed } from "../templates";
import { askArguments, askTemplateJudging } from "./arguments";
import { type Filled, Form, type FormContext, type FormValues } from "./form";

/** Names are as settings spell them. */
type TargetKey = [source: string, table: string, column?: string];

/** A table, or one of its columns, that can get a rule. */
export interface BatchTarget {
  /** The form's `targets` is a JSON list of these. */
  readonly key: string;
  readonly source: string;
  readonly label: string;
  readonly detail: string;
}

/** The columns whose type fits a template, or the tables for one that takes no column. */
export function batchTargets({ project, knowledge }: Omit<FormContext, "rebuild">, template: Template): BatchTarget[] {
  return sourceNames(project).flatMap((name) => {
    const source = new Source(project, knowledge, name);
    return source.tables.flatMap((ref) => {
      const table = source.schema.settingName(ref);
      const found = source.find(table);
      const ruled = source.datasetOf(table)?.rules.filter(({ uses }) => uses[0]?.template === template) ?? [];
      const target = (key: TargetKey, type: string, isRuled: boolean): BatchTarget => ({
        key: JSON.stringify(key),
        source: source.label,
        label: key.slice(1).join("."),
        detail: [type, isRuled && "has this rule already"].filter(Boolean).join(" · "),
      });
      if (!subjectOf(template)) return target([name, table], found?.isView && name ? "view" : "", ruled.length > 0);
      const ruledColumns = ruled.map(({ column }) => column?.text);
      return (found ? dataColumns(found) : [])
        .filter((column) => fits(template, column, source.schema.dialect))
        .map(({ name: column, type }) => target([name, table, writeName(column)], type, ruledColumns.includes(column)));
    });
  });
}

export function batchForm(context: FormContext, values: FormValues): Filled {
  const { project, knowledge } = context;
  const template = templateNamed(project, values.template ?? "");
  const keys = (JSON.parse(values.targets ?? "[]") as string[]).map((key) => JSON.parse(key) as TargetKey);
  const sources = [...groupBy(keys, ([name]) => name)].map(([name, own]) => ({
    source: new Source(project, knowledge, name),
    tables: groupBy(own, ([, table]) => table),
  }));
  if (!sources[0]) throw new UserError("usage", "Choose at least one table or column.");
  const form = new Form(`Batch create: ${template.name}`, `Create ${counted(keys.length, "Rule")}`, values);
  const call = askArguments(form, template, sources[0].source, undefined, false);
  const judging = askTemplateJudging(form, project, template);
  const name = form.name("Rule name", template.name);
  const library = form.plain("library", "Library");

  return form.finish(context, () => {
    const taken = new Set<string>();
    const edits = sources.flatMap(({ source, tables }) =>
      [...tables].map(([table, chosen]): TextEdit => {
        const dataset = source.datasetOf(table);
        const names = memberNames(dataset?.block);
        const texts = new Set(
          source.find(table)?.columns.flatMap((column) => (column.kind === "text" ? writeName(column.name) : [])),
        );
        // Columns share a rule unless their values are spelt differently.
        const groups = groupBy(chosen, ([, , column = ""]) => call.write("${column}", texts.has(column)));
        const rules = [...groups].map(([shared, members]): BlockDraft => {
          const columns = members.flatMap(([, , column]) => column ?? []);
          return {
            header: `rule ${claimName(name, names)}`,
            settings: [["each", columns.join(", ")], ["use", shared], ...judging, ["library", library]],
          };
        });
        if (dataset) return appendMembers(treeOf(project, dataset), dataset.block, rules);
        const draft = source.newDataset(table, rules, taken);
        return appendBlocks(project, ruleFileFor(project, draft.name), [draft]);
      }),
    );
    return { edits, shown: edits[0] };
  });
}
