import { groupBy } from "../../base/text/groups";
import { tableNameOf } from "../../compile/names";
import type { Dataset, Rule } from "../../language/model/types";
import { rulesByTemplate } from "../../language/model/uses";
import type { Setting } from "../../language/syntax/tree";
import { type BlockPath, type FileContext, rulesAt } from "../context";
import { Schema } from "../schema";
import { templateAt } from "../variables";
import { identityOf, type Mention } from "./targets";

/** Some rules that use a block, and the tables in which they look up its names. */
export interface Usage {
  readonly schema: Schema;
  /** Empty for a template that no rule uses. */
  readonly rules: readonly Rule[];
}

/**
 * A template has no source of its own: each rule that uses it reads it against that rule's. Its rules are told apart by
 * dataset only where that can matter, as when its text or `tableName` names the dataset's table.
 */
export function usagesAt(context: FileContext, path: BlockPath, tableName = ""): Usage[] {
  const { project, knowledge, tree } = context;
  const template = templateAt(context, path);
  if (!template) return [{ schema: Schema.at(context, path), rules: rulesAt(context, path) }];
  const rules =
    rulesByTemplate(project)
      .get(template)
      ?.filter(({ dataset }) => dataset.source) ?? [];
  if (rules.length === 0)
    return [Schema.at(context, path), new Schema(project, knowledge, undefined)].map((schema) => ({ schema, rules }));
  const { start, end } = template.block.location;
  const text = `${tree.text.slice(start, end)} ${tableName}`.toLowerCase();
  const words = new Set(text.match(/[\p{L}\p{M}\p{N}_]+/gu));
  const isInText = (name: string): boolean => words.has(name) || (/[^\w]/.test(name) && text.includes(name));
  const isNamed = (dataset: Dataset): boolean =>
    [tableNameOf(dataset)?.parts.at(-1)?.text ?? [], ...dataset.probes.map(({ name }) => name)]
      .flat()
      .some((name) => isInText(name.toLowerCase()));
  const groups = groupBy(rules, ({ dataset }) =>
    isNamed(dataset) ? dataset : dataset.source?.kind === "table" ? dataset.source.connection : undefined,
  );
  return [...groups].map(([owner, group]) => ({
    schema: owner && "rules" in owner ? Schema.of(owner, project, knowledge) : new Schema(project, knowledge, owner),
    rules: group,
  }));
}

/** The usages whose engine takes this variant of a key. */
export function usagesOf(setting: Setting, siblings: readonly Setting[], usages: readonly Usage[]): Usage[] {
  const isTaken = ({ schema: { dialect } }: Usage): boolean =>
    setting.suffix === undefined
      ? !siblings.some(({ name, suffix }) => name === setting.name && suffix === dialect)
      : setting.suffix === dialect;
  const taking = usages.filter(isTaken);
  return taking.length > 0 ? taking : usages.slice(0, 1).map(({ schema }) => ({ schema, rules: [] }));
}

/** Joins the usages' mentions. A word gets a `doubt` if they differ, as when two sources each have an `orders`. */
export function mergeUsages(usages: readonly Usage[], read: (usage: Usage) => Mention[]): Mention[] {
  const found = usages.flatMap((usage) => read(usage).map((mention) => ({ mention, usage })));
  if (usages.length === 1) return found.map(({ mention }) => mention);
  return [...groupBy(found, ({ mention }) => mention.location.start).values()].flatMap((atWord) => {
    const meanings = [...groupBy(atWord, ({ mention }) => identityOf(mention.target)).values()];
    const isGuess = usages.every(({ rules }) => rules.length === 0);
    return (isGuess ? meanings.slice(0, 1) : meanings).flatMap((alike) => {
      const other = usages.find((each) => !alike.some(({ usage }) => usage === each))?.rules[0];
      const doubt = other && `For the rule ${other.id}, that name stands for something else.`;
      return alike.slice(0, 1).map(({ mention }) => (doubt ? { ...mention, doubt } : mention));
    });
  });
}
