import { tableNameOf } from "../../compile/names";
import type { Dataset, Project, Rule, Template } from "../../language/model/types";
import type { Setting } from "../../language/syntax/tree";
import { cached, groupBy } from "../../base/text/groups";
import { type BlockPath, type FileContext, rulesAt } from "../context";
import { Schema } from "../schema";
import { templateAt } from "../variables";
import { identityOf, type Mention } from "./targets";

/** One way in which a run reads a block's names, with the rules that read them so. */
export interface Reading {
  readonly schema: Schema;
  /** Empty for a template that no rule uses. */
  readonly rules: readonly Rule[];
}

const users = new WeakMap<Project, Map<Template, Rule[]>>();

/**
 * A template has no source of its own: each rule that uses it reads it against that rule's. Its rules are told apart by
 * dataset only where that can matter, as when its text or `tableName` names the dataset's table.
 */
export function readingsAt(context: FileContext, path: BlockPath, tableName = ""): Reading[] {
  const { project, knowledge, tree } = context;
  const template = templateAt(context, path);
  if (!template) return [{ schema: Schema.at(context, path), rules: rulesAt(context, path) }];
  const rules = usersOf(project).get(template) ?? [];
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

/** The readings whose engine takes this variant of a key. */
export function readingsOf(setting: Setting, siblings: readonly Setting[], readings: readonly Reading[]): Reading[] {
  const isTaken = ({ schema: { dialect } }: Reading): boolean =>
    setting.suffix === undefined
      ? !siblings.some(({ name, suffix }) => name === setting.name && suffix === dialect)
      : setting.suffix === dialect;
  const taking = readings.filter(isTaken);
  return taking.length > 0 ? taking : readings.slice(0, 1).map(({ schema }) => ({ schema, rules: [] }));
}

/** What each reading finds, as one list. A word that they take for different things is in doubt. */
export function mergeReadings(readings: readonly Reading[], read: (reading: Reading) => Mention[]): Mention[] {
  const found = readings.flatMap((reading) => read(reading).map((mention) => ({ mention, reading })));
  if (readings.length === 1) return found.map(({ mention }) => mention);
  return [...groupBy(found, ({ mention }) => mention.location.start).values()].flatMap((atWord) => {
    const meanings = [...groupBy(atWord, ({ mention }) => identityOf(mention.target)).values()];
    const isGuess = readings.every(({ rules }) => rules.length === 0);
    return (isGuess ? meanings.slice(0, 1) : meanings).flatMap((alike) => {
      const other = readings.find((each) => !alike.some(({ reading }) => reading === each))?.rules[0];
      const doubt = other && `For the rule ${other.id}, that name stands for something else.`;
      return alike.slice(0, 1).map(({ mention }) => (doubt ? { ...mention, doubt } : mention));
    });
  });
}

function usersOf(project: Project): Map<Template, Rule[]> {
  return cached(users, project, () => {
    const byTemplate = new Map<Template, Rule[]>();
    for (const rule of project.datasets.flatMap(({ source, rules }) => (source ? rules : []))) {
      for (const { template } of rule.uses) cached(byTemplate, template, () => []).push(rule);
    }
    return byTemplate;
  });
}
