import { UserError } from "../../base/errors";
import { groupBy } from "../../base/text/groups";
import type { TextEdit } from "../../base/text/location";
import type { Project, Template } from "../../language/model/types";
import { rulesByTemplate } from "../../language/model/uses";
import { type Block, settingNamed, type SyntaxTree } from "../../language/syntax/tree";
import type { FileContext } from "../context";
import { rename } from "../rename";
import { appendLines, extentOf, insertion, removal } from "./blocks";
import { type Change, editedText, type Move, treeOf } from "./change";
import { freeFile, templateFolderPath } from "./paths";

export function templateNamed(project: Project, name: string): Template {
  const template = project.templates.get(name);
  if (!template) throw new UserError("not-found", `The template ${name} is no longer there.`);
  return template;
}

export function ownTemplateNamed(project: Project, name: string): Template {
  const template = templateNamed(project, name);
  if (template.builtIn) throw new UserError("usage", `${name} is built in. Copy it to make one of your own.`);
  return template;
}

/** The template that a block's `use` names. */
export function usedName(block: Block): string | undefined {
  return /^[^\s(#]+/.exec(settingNamed(block, "use")?.value.text ?? "")?.[0];
}

/** A new file in a folder of templates, with a template under another name. */
export function copyTemplate(project: Project, template: Template, name: string, folder: string): Change {
  const { text } = treeOf(project, template);
  const { location, block } = template;
  const example = settingNamed(block, "example")?.value;
  const inExample = [...(example?.text.matchAll(/(?<=^use:[ \t]*)[^\s(]+/gm) ?? [])]
    .filter(([word]) => word === template.name)
    .map(({ index }) => example!.locate(index, index + template.name.length)!);
  const renames = [location, ...inExample].map((at) => ({ location: at, text: name }));
  const copy = editedText(text.slice(0, block.location.end), renames).slice(block.location.start - block.indent.length);
  const file = freeFile(project, templateFolderPath(folder), name);
  const shown = appendLines(project, file, copy.replaceAll("\r\n", "\n"));
  return { edits: [shown], shown };
}

/** Renames every use, and the file too where it is named for the template. */
export function renameTemplate(
  context: FileContext,
  template: Template,
  name: string,
  models: readonly Project[],
): Change {
  const { file, start } = template.location;
  const edits = rename(context, start, name, models);
  const isEponymous = edits.length > 0 && context.tree.blocks.length === 1 && file.endsWith(`/${template.name}.dqrule`);
  const to = isEponymous && freeFile(context.project, file.slice(0, file.lastIndexOf("/")), name, file);
  return { edits, moves: to ? [{ from: file, to }] : [] };
}

/** The rules and templates that would be left without one of these. `overlaid` are the project with each notebook. */
export function usersOf(project: Project, overlaid: readonly Project[], templates: readonly Template[]): string[] {
  const names = templates.map(({ name }) => name);
  const outside = overlaid.flatMap((model) =>
    usersIn(model, names).flatMap(({ label, file }) => (project.files.has(file) ? [] : `${label}, in ${file}`)),
  );
  return [...new Set([...usersIn(project, names).map(({ label }) => label), ...outside])];
}

function usersIn(model: Project, names: readonly string[]): { label: string; file: string }[] {
  const templates = names.flatMap((name) => model.templates.get(name) ?? []);
  const byTemplate = rulesByTemplate(model);
  const rules = templates.flatMap((template) => byTemplate.get(template) ?? []);
  const others = templates.flatMap((each) => builtUpon(model, each)).filter(({ name }) => !names.includes(name));
  return [
    ...rules.map(({ id, block }) => ({ label: id, file: block.location.file })),
    ...others.map(({ name, location }) => ({ label: `${name} (template)`, file: location.file })),
  ];
}

export function builtUpon(project: Project, { name }: Template): Template[] {
  return project.templates.values().filter(({ builtIn, block }) => !builtIn && usedName(block) === name);
}

/** A template with a file to itself takes the file along. Any other gets a file of its own. */
export function moveTemplates(project: Project, templates: readonly Template[], folder: string): Change {
  const target = templateFolderPath(folder);
  const leaving = templates.filter(({ location: { file } }) => file.slice(0, file.lastIndexOf("/")) !== target);
  const moves: Move[] = [];
  const created: TextEdit[] = [];
  const shared = leaving.filter((template) => {
    const tree = treeOf(project, template);
    const to = freeFile(project, target, template.name);
    const { start, end } = extentOf(tree, template.block);
    const isAlone = tree.blocks.length === 1 && tree.file.endsWith(`/${template.name}.dqrule`);
    if (isAlone) moves.push({ from: tree.file, to });
    else created.push(insertion(to, 0, [...tree.text.slice(start, end).split(/\r?\n/), ""].join("\n")));
    return !isAlone;
  });
  const { edits, deletions } = deleteTemplates(project, shared);
  return { edits: [...created, ...edits], moves, deletions };
}

/** A file that has nothing else in it goes too. */
export function deleteTemplates(project: Project, templates: readonly Template[]): Change {
  const edits: TextEdit[] = [];
  const deletions: string[] = [];
  for (const [file, inFile] of groupBy(templates, ({ location }) => location.file)) {
    const tree = treeOf(project, inFile[0]!);
    const cuts = runsOf(tree, new Set(inFile.map(({ block }) => block))).map(([first, last]) =>
      removal(tree, { ...extentOf(tree, first), end: last.location.end }),
    );
    const isEmptied = editedText(tree.text, cuts).trim() === "" && file.includes("/");
    if (isEmptied) deletions.push(file);
    else edits.push(...cuts);
  }
  return { edits, deletions };
}

/** The first and last block of each stretch with only blank lines inside. Their removals would overlap. */
function runsOf(tree: SyntaxTree, chosen: ReadonlySet<Block>): [Block, Block][] {
  const runs: [Block, Block][] = [];
  for (const block of tree.blocks.filter((each) => chosen.has(each))) {
    const run = runs.at(-1);
    if (run && tree.text.slice(run[1].location.end, extentOf(tree, block).start).trim() === "") run[1] = block;
    else runs.push([block, block]);
  }
  return runs;
}
