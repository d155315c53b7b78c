import { VARIABLES } from "../model/sql";
import type { Dataset } from "../model/types";
import { writeName } from "../model/values";
import { sameName } from "../sql/scopes/resolve";
import { NAME_CHARACTERS } from "../syntax/parse";
import { pathAt } from "../syntax/tree";
import { type Location, type TextEdit, UserError } from "../text/location";
import { addKey } from "./actions/settings";
import type { FileContext } from "./context";
import { mentionAt, mentionsIn } from "./mentions";
import { identityOf, type Mention, type Target } from "./mentions/targets";
import { mentionsOf } from "./navigation";
import { settingNamed } from "./place";
import { Schema } from "./schema";

const NAME = new RegExp(`^[${NAME_CHARACTERS}]+$`, "u");

/** The name at an offset. Throws a `UserError` that says why, when it cannot be renamed. */
export function renamableAt(context: FileContext, offset: number): Mention {
  const mention = mentionAt(context, offset);
  const target = mention?.target;
  if (target?.kind === "table" || target?.kind === "column")
    throw new UserError(`This ${target.kind} belongs to the source.`);
  if (!target || identityOf(target) === undefined) throw new UserError("There is no name here to rename.");
  const template = target.kind === "parameter" ? target.template : target.kind === "template" ? target.name : undefined;
  if (context.project.templates.get(template ?? "")?.builtIn) throw new UserError(`${template} is built in.`);
  return mention;
}

export function rename(context: FileContext, offset: number, name: string): TextEdit[] {
  const { target } = renamableAt(context, offset);
  if (!NAME.test(name)) throw new UserError("A name has only letters, digits, _ and -.");
  if (target.kind === "parameter" && !/^[\p{L}_][^-]*$/u.test(name))
    throw new UserError("A parameter starts with a letter, and has no -.");
  if ("name" in target && target.name.split(".").at(-1) === name) return [];
  if (isTaken(context, target, name, offset)) throw new UserError(`The name ${name} is taken.`);
  const edits = mentionsOf(context, target).map(({ location, isInSql }) => ({
    location,
    text: isInSql && target.kind !== "parameter" ? schemaAt(context, location).sqlName(name) : name,
  }));
  const dataset = target.kind === "dataset" ? context.project.datasetNamed(target.name) : undefined;
  return dataset ? [...edits, ...keepTable(context, dataset)] : edits;
}

function isTaken(context: FileContext, target: Target, name: string, offset: number): boolean {
  const { project, tree } = context;
  switch (target.kind) {
    case "template":
      return project.templates.has(name);
    case "connection":
      return project.connections.has(name);
    case "parameter":
      return (
        [...VARIABLES, "item", "other", "index"].includes(name) ||
        project.templates.get(target.template)!.parameters.some((each) => each.name === name)
      );
    case "local": {
      const { start, end } = pathAt(tree, offset)
        .at(-1)!
        .settings.findLast(({ location }) => location.start <= offset)!.location;
      const near = mentionsIn(context).filter(({ location }) => start <= location.start && location.end <= end);
      return near.some(
        (each) =>
          each.isInSql &&
          sameName(tree.text.slice(each.location.start, each.location.end), name) &&
          identityOf(each.target) !== identityOf(target),
      );
    }
    default: {
      const [first = "", second] = "name" in target ? target.name.split(".") : [];
      if (second === undefined) return project.datasetNamed(name) !== undefined;
      return project.datasetNamed(first)?.block.children.some((block) => block.name?.text === name) ?? false;
    }
  }
}

/** A dataset that takes its table from its name must go on reading that table. */
function keepTable({ project }: FileContext, { block, source, name, location }: Dataset): TextEdit[] {
  const readsFiles = settingNamed(block, "file") ?? settingNamed(block, "folder");
  if (readsFiles || source?.kind === "rows" || settingNamed(block, "table")) return [];
  return [addKey(project.files.get(location.file)!.tree, block, "table", writeName(name))];
}

function schemaAt(context: FileContext, { file, start }: Location): Schema {
  const { tree } = context.project.files.get(file)!;
  return Schema.at({ ...context, tree }, pathAt(tree, start));
}
