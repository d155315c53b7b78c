import { countBefore, groupBy } from "../../base/text/groups";
import type { Location, TextEdit } from "../../base/text/location";
import type { CatalogOwner } from "../../catalog/owner";
import type { Dataset, Denoise, Project } from "../../language/model/types";
import type { Catalog } from "../../language/sql/catalog";
import type { SyntaxTree } from "../../language/syntax/tree";
import { ownIdsOf } from "../../project/dataset";
import type { Knowledge } from "../context";
import { editedText } from "../edits/change";
import { mentionsIn } from "../mentions";
import { declarationOf, isSamePlace, type Mention } from "../mentions/targets";
import { refusal, type Renaming } from "./renaming";

/** Makes the edits on a copy of each model, and throws a `UserError` unless all but the one name is as it was. */
export function checkNothingElseChanges(renaming: Renaming, edits: readonly TextEdit[]): void {
  const byFile = groupBy(
    edits.toSorted((a, b) => a.location.start - b.location.start),
    ({ location }) => location.file,
  );
  const moved = placesAfter(byFile);
  const checked = new Set<SyntaxTree>();
  for (const before of renaming.models) {
    const texts = [...before.files].flatMap(([file, { tree }]) =>
      byFile.has(file) ? [[file, editedText(tree.text, byFile.get(file) ?? [])] as const] : [],
    );
    const after = renaming.context.knowledge.overlaid(before, new Map(texts));
    const check = new RenameCheck(renaming, before, after, moved);
    for (const { tree } of before.files.values()) {
      // Only a template reads differently in another model, which gives it other rules.
      if (!checked.has(tree) || tree.blocks.some(({ kind }) => kind === "template")) check.checkNames(tree);
      if (!checked.has(tree)) check.checkRules(tree.file);
      checked.add(tree);
    }
  }
}

/** Gives where a place starts once the edits, which are in order, are made. */
function placesAfter(byFile: ReadonlyMap<string, readonly TextEdit[]>): (location: Location) => Location {
  const growth = new Map<string, { readonly end: number; readonly total: number }[]>();
  for (const [file, inFile] of byFile) {
    let total = 0;
    const steps = inFile.map(({ location: { start, end }, text }) => ({
      end,
      total: (total += text.length - (end - start)),
    }));
    growth.set(file, steps);
  }
  return (location) => {
    const steps = growth.get(location.file) ?? [];
    const passed = countBefore(steps, ({ end }) => end <= location.start);
    return { ...location, start: location.start + (steps[passed - 1]?.total ?? 0) };
  };
}

class RenameCheck {
  constructor(
    private readonly renaming: Renaming,
    private readonly before: Project,
    private readonly after: Project,
    private readonly moved: (location: Location) => Location,
  ) {}

  /** Every word must stand for what it stood for, and no other word may come to stand for the renamed thing. */
  checkNames(tree: SyntaxTree): void {
    const { renaming, before, after } = this;
    const { from, to, declaration, context } = renaming;
    const edited = after.files.get(tree.file)?.tree;
    const text = tree.text.toLowerCase();
    if (!edited || ![from, to].some((name) => text.includes(name.toLowerCase()))) return;
    const knowledge: Knowledge = { ...context.knowledge, catalogOf: (owner) => this.catalogOf(owner) };
    const now = groupBy(mentionsIn({ project: after, tree: edited, knowledge }), ({ location }) => location.start);
    const earlier = groupBy(
      mentionsIn({ ...context, project: before, tree }),
      ({ location }) => this.moved(location).start,
    );
    for (const [start, mentions] of earlier) {
      const meanings = (now.get(start) ?? []).map((mention) =>
        meaningOf(mention, declarationOf(after, mention.target)),
      );
      const changed = mentions.find((mention) => {
        const place = declarationOf(before, mention.target);
        return !meanings.includes(meaningOf(mention, place && this.moved(place)));
      });
      if (changed) throw refusal(renaming, changed.location, `A name there would come to stand for something else.`);
    }
    const renamed = this.moved(declaration);
    const added = [...now].flatMap(([start, mentions]) => (earlier.has(start) ? [] : mentions));
    const captured = added.find(({ target }) => isSamePlace(declarationOf(after, target), renamed));
    if (captured) throw refusal(renaming, captured.location, `The ${to} there would come to stand for it.`);
  }

  /** No rule may become invalid, or be denoised on other days. */
  checkRules(file: string): void {
    const { renaming, before, after } = this;
    for (const [dataset, now] of pairs(before.files.get(file)?.datasets, after.files.get(file)?.datasets)) {
      for (const [was, is] of pairs([...dataset.rules, ...dataset.probes], [...now.rules, ...now.probes])) {
        const [problem] = before.problemsOf(was).length === 0 ? after.problemsOf(is) : [];
        if (problem) throw refusal(renaming, was.location, `${was.id} would be invalid. ${problem.message}`);
      }
      for (const [block, edited] of pairs(before.denoise, after.denoise)) {
        const changed = pairs(coverageOf(block, dataset), coverageOf(edited, now)).find(
          ([was, is]) => was.isCovered !== is.isCovered,
        );
        if (!changed) continue;
        const [was, is] = changed;
        const change = was.isCovered ? `stop covering ${was.id}` : `start to cover ${is.id}`;
        throw refusal(
          renaming,
          block.location,
          `The denoise block ${block.name} would ${change}. Write out the names that it is meant for.`,
        );
      }
    }
  }

  /** The catalog of what the owner was before, so that no source is read again. */
  private catalogOf(owner: CatalogOwner): Catalog | undefined {
    const { before, renaming } = this;
    const owners =
      "rules" in owner ? (before.files.get(owner.location.file)?.datasets ?? []) : before.connections.values();
    const earlier = [...owners].find(({ location }) => this.moved(location).start === owner.location.start);
    return earlier && renaming.context.knowledge.catalogOf(earlier, before);
  }
}

function meaningOf({ target }: Mention, declaration: Location | undefined): string {
  if (declaration) return JSON.stringify([declaration.file, declaration.start]);
  if (target.kind === "column") return JSON.stringify([target.kind, target.column.name]);
  return target.kind === "table" ? JSON.stringify([target.table.schema, target.table.name]) : target.kind;
}

function coverageOf({ covers }: Denoise, dataset: Dataset): { id: string; isCovered: boolean }[] {
  const { rules, probes } = dataset;
  const others = [...ownIdsOf(dataset), ...probes.map(({ id }) => id)];
  return [
    ...rules.map((rule) => ({ id: rule.id, isCovered: covers(rule.id, rule) })),
    ...others.map((id) => ({ id, isCovered: covers(id, undefined) })),
  ];
}

/** A rename adds and removes no block, so each has its place in both lists. */
function pairs<Item>(before: readonly Item[] = [], after: readonly Item[] = []): [Item, Item][] {
  return before.flatMap((item, index) => after.slice(index, index + 1).map((other): [Item, Item] => [item, other]));
}
