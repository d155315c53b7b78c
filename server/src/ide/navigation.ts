import { groupBy } from "../base/text/groups";
import type { Location } from "../base/text/location";
import type { Project } from "../language/model/types";
import type { Table } from "../language/sql/catalog";
import { sameName } from "../language/sql/scopes/resolve";
import type { SyntaxTree } from "../language/syntax/tree";
import type { FileContext } from "./context";
import { mentionAt, mentionsIn } from "./mentions";
import { declarationOf, identityOf, isSamePlace, type Mention, ownNameOf, type Target } from "./mentions/targets";
import { Schema } from "./schema";

/** A table has no text of its own, so it leads to the datasets about it. A path leads to the start of that file. */
export function definitionsAt(context: FileContext, offset: number): Location[] {
  const target = mentionAt(context, offset)?.target;
  if (target?.kind === "table") return datasetsAbout(context, target.source, target.table);
  if (target?.kind === "path") return /[*?{$]/.test(target.name) ? [] : [{ file: target.name, start: 0, end: 0 }];
  const declaration = target && declarationOf(context.project, target);
  return declaration ? [declaration] : [];
}

/** Every mention of a target in some models: the project, and the project with each notebook's cells. */
export function mentionsOf(
  context: FileContext,
  target: Target,
  models: readonly Project[] = [context.project],
): Mention[] {
  if (target.kind === "local") return mentionsInFile(context, target);
  const declaration = declarationOf(context.project, target);
  const searched = new Set<SyntaxTree>();
  const found = models
    .filter((project) => isSamePlace(declarationOf(project, target), declaration))
    .flatMap((project) =>
      [...project.files.values()].flatMap(({ tree }) => {
        // Only a template reads differently in another model, which gives it other rules.
        if (searched.has(tree) && !tree.blocks.some(({ kind }) => kind === "template")) return [];
        searched.add(tree);
        return mentionsInFile({ ...context, project, tree }, target);
      }),
    );
  const byPlace = groupBy(found, ({ location }) => JSON.stringify([location.file, location.start]));
  return [...byPlace.values()].flatMap((alike) => alike.find(({ doubt }) => doubt) ?? alike.slice(0, 1));
}

export function mentionsInFile(context: FileContext, target: Target): Mention[] {
  const identity = identityOf(target);
  // A quote in a name is written twice.
  const [word = ""] = (ownNameOf(target) ?? "").toLowerCase().split('"');
  if (identity === undefined || !context.tree.text.toLowerCase().includes(word)) return [];
  return mentionsIn(context, "table" in target ? target.table.name : undefined)
    .filter((mention) => identityOf(mention.target) === identity)
    .sort((a, b) => a.location.start - b.location.start);
}

function datasetsAbout({ project, knowledge }: FileContext, source: string, table: Table): Location[] {
  return project.datasets.flatMap((dataset) => {
    const schema = Schema.of(dataset, project, knowledge);
    const mayBe = !dataset.standalone && schema.sourceName === source && sameName(schema.ownName, table.name);
    return mayBe && schema.own === table ? dataset.location : [];
  });
}
