import { UserError } from "../../base/errors";
import { groupBy } from "../../base/text/groups";
import type { Diagnostic, TextEdit } from "../../base/text/location";
import { counted } from "../../base/text/prose";
import type { Declared, Project } from "../../language/model/types";
import { parse } from "../../language/syntax/parse";
import type { SyntaxTree } from "../../language/syntax/tree";
import { BUILT_IN_FILES } from "../../project/template";
import { rulesOf } from "../context";

export interface Move {
  readonly from: string;
  readonly to: string;
}

/** Something done to a project's files in one step. Files go by the paths that they have before it. */
export interface Change {
  /** A file that is not there is created. */
  readonly edits: readonly TextEdit[];
  readonly moves?: readonly Move[];
  readonly deletions?: readonly string[];
  /** Whole texts, for files that are no rule files, such as notebooks. */
  readonly rewrites?: readonly { readonly file: string; readonly before: string; readonly after: string }[];
  /** The edit that the user should be taken to. */
  readonly shown?: TextEdit;
}

/** The project with other texts for some files. An empty text stands for a file that is gone. */
export type Rebuild = (texts: ReadonlyMap<string, string>) => Project;

export function isRuleFile(file: string): boolean {
  return file.endsWith(".dqrule");
}

export function textOf(project: Project, file: string): string {
  return project.files.get(file)?.tree.text ?? "";
}

export function treeOf(project: Project, { location: { file } }: Declared): SyntaxTree {
  return project.files.get(file)?.tree ?? parse(file, BUILT_IN_FILES.get(file)!);
}

export function pathAfter({ moves }: Pick<Change, "moves">, file: string): string {
  return moves?.find(({ from }) => from === file)?.to ?? file;
}

/** Edits at one place keep their order. */
export function editedText(text: string, edits: readonly TextEdit[]): string {
  const parts: string[] = [];
  let copied = 0;
  for (const { location, text: replacement } of edits.toSorted((a, b) => a.location.start - b.location.start)) {
    parts.push(text.slice(copied, location.start), replacement);
    copied = location.end;
  }
  return parts.join("") + text.slice(copied);
}

/** Several changes as one. Each was worked out alone, so they must keep out of each other's way. */
export function together(changes: readonly Change[]): Change {
  const edits = changes.flatMap((change) => change.edits);
  const deletions = changes.flatMap((change) => change.deletions ?? []);
  for (const [file, inFile] of groupBy(edits, ({ location }) => location.file)) {
    const places = inFile.map(({ location }) => location).sort((a, b) => a.start - b.start);
    if (deletions.includes(file) || places.some(({ start }, index) => start < (places[index - 1]?.end ?? 0)))
      throw new UserError("conflict", `Nothing was changed, since these overlap in ${file}. Take them one at a time.`);
  }
  return { edits, moves: changes.flatMap((change) => change.moves ?? []), deletions };
}

/** The text of each rule file that the change touches. */
export function textsAfter(project: Project, change: Change): Map<string, string> {
  const edits = groupBy(change.edits, ({ location }) => location.file);
  const moved = change.moves?.map(({ from }) => from) ?? [];
  const texts = new Map([...moved, ...(change.deletions ?? [])].map((file) => [file, ""]));
  for (const file of [...moved, ...edits.keys()]) {
    texts.set(pathAfter(change, file), editedText(textOf(project, file), edits.get(file) ?? []));
  }
  return new Map([...texts].filter(([file]) => isRuleFile(file)));
}

/** What is said of these files after a change, and was not before it. */
export function newDiagnostics(before: Project, after: Project, files: readonly string[]): Diagnostic[] {
  const known = groupBy(
    files.flatMap((file) => before.diagnosticsOf(file)),
    ({ message }) => message,
  );
  return files.flatMap((file) => after.diagnosticsOf(file)).filter(({ message }) => !known.get(message)?.pop());
}

/** Refuses a change that would stop a rule from running, as when a template leaves the files that may hold SQL. */
export function keepingRules(project: Project, rebuild: Rebuild, change: Change): Change {
  const valid = new Set(rulesOf(project).flatMap(({ id, problems }) => (problems.length === 0 ? id : [])));
  const after = rebuild(textsAfter(project, change));
  const broken = rulesOf(after).filter(({ id, problems }) => problems.length > 0 && valid.has(id));
  if (!broken[0]) return change;
  const others = broken.length > 1 ? ` and ${counted(broken.length - 1, "other rule")}` : "";
  throw new UserError(
    "conflict",
    `Nothing was changed, since it would break ${broken[0].id}${others}. ${broken[0].problems[0]!.message}`,
  );
}
