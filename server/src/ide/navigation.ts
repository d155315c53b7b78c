import { bare } from "../model/findings";
import type { Table } from "../sql/catalog";
import { sameName } from "../sql/scopes/resolve";
import type { Location } from "../text/location";
import type { FileContext } from "./context";
import { mentionAt, mentionsIn } from "./mentions";
import { identityOf, type Mention, nameOf, type Target } from "./mentions/targets";
import { Schema } from "./schema";

/** A table has no text of its own, so it leads to the datasets about it. A path leads to the start of that file. */
export function definitionsAt(context: FileContext, offset: number): Location[] {
  const { project } = context;
  const target = mentionAt(context, offset)?.target;
  const found = (location: Location | undefined): Location[] => (location ? [bare(location)] : []);
  switch (target?.kind) {
    case "template":
      return found(project.templates.get(target.name)?.location);
    case "connection":
      return found(project.connections.get(target.name)?.location);
    case "dataset":
      return found(project.datasetNamed(target.name)?.location);
    case "rule": {
      const [first = "", second] = target.name.split(".");
      const dataset = project.datasetNamed(first);
      return found(
        second ? dataset?.block.children.find(({ name }) => name?.text === second)?.name : dataset?.location,
      );
    }
    case "parameter":
      return found(
        project.templates.get(target.template)?.parameters.find(({ name }) => name === target.name)?.location,
      );
    case "local":
      return [target.definition];
    case "table":
      return datasetsAbout(context, target.source, target.table);
    case "path":
      return /[*?{$]/.test(target.name) ? [] : [{ file: target.name, start: 0, end: 0 }];
    default:
      return [];
  }
}

/** Every mention of a target in the project, or in this file alone. */
export function mentionsOf(context: FileContext, target: Target, isInFileOnly = false): Mention[] {
  const identity = identityOf(target);
  if (identity === undefined) return [];
  const word = (target.kind === "rule" ? target.name.split(".").at(-1)! : nameOf(target)!).split('"')[0]!.toLowerCase();
  const trees =
    isInFileOnly || target.kind === "local"
      ? [context.tree]
      : [...context.project.files.values()].map(({ tree }) => tree);
  return trees
    .filter(({ text }) => text.toLowerCase().includes(word))
    .flatMap((tree) => mentionsIn({ ...context, tree }).sort((a, b) => a.location.start - b.location.start))
    .filter((mention) => identityOf(mention.target) === identity);
}

function datasetsAbout({ project, knowledge }: FileContext, source: string, table: Table): Location[] {
  return project.datasets
    .filter((dataset) => {
      const schema = Schema.of(dataset, project, knowledge);
      return (
        !dataset.standalone &&
        schema.sourceName === source &&
        sameName(schema.ownName, table.name) &&
        schema.own === table
      );
    })
    .map(({ location }) => location);
}
