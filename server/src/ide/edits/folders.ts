import { UserError } from "../../base/errors";
import type { TextEdit } from "../../base/text/location";
import type { Project, Template } from "../../language/model/types";
import { allBlocks } from "../../language/syntax/tree";
import { PATH_KEYS } from "../../project/keys";
import { insertion } from "./blocks";
import { type Change, type Move, together } from "./change";
import { templateFolderPath, TEMPLATES_FOLDER } from "./paths";
import { deleteTemplates, moveTemplates } from "./templates";

/** What is selected in the view. Nothing in it lies inside one of its folders. */
export interface Chosen {
  readonly templates: readonly Template[];
  readonly folders: readonly string[];
}

/** Git keeps no empty folder. */
const MARKER = ".gitkeep";

/** The project's own template folders. `files` is every file under `templates/`, by its path from the root. */
export function templateFolders(project: Project, files: readonly string[] = []): string[] {
  const deepest = [
    ...ownTemplates(project).map(({ folder }) => folder.split("/")),
    ...files.map((file) => file.split("/").slice(1, -1)),
  ];
  const all = deepest.flatMap((parts) => parts.map((_, depth) => parts.slice(0, depth + 1).join("/")));
  return [...new Set(all)].filter(Boolean).sort();
}

function templatesUnder(project: Project, folder: string): Template[] {
  return ownTemplates(project).filter((template) => `${template.folder}/`.startsWith(`${folder}/`));
}

export function createFolder(project: Project, files: readonly string[], folder: string): Change {
  return { edits: [insertion(`${freeFolder(project, files, folder)}/${MARKER}`, 0, "")] };
}

/** Renames a folder, or moves it. Settings that name a file in it follow. */
export function moveFolder(project: Project, files: readonly string[], folder: string, to: string): Change {
  const [source, target] = [`${TEMPLATES_FOLDER}/${folder}/`, `${freeFolder(project, files, to, folder)}/`];
  if (target.startsWith(source)) throw new UserError("usage", `The folder ${folder} cannot go inside itself.`);
  // A template's folder counts from the nearest `templates`, which need not be the root's.
  const moves = [...new Set([...files, ...templatesUnder(project, folder).map(({ location }) => location.file)])]
    .filter((file) => `/${file}`.includes(`/${source}`))
    .map((from) => ({ from, to: `/${from}`.replace(`/${source}`, () => `/${target}`).slice(1) }));
  return { edits: pathEdits(project, moves), moves };
}

/** Moves templates and folders into a folder, in one change. */
export function moveInto(project: Project, files: readonly string[], chosen: Chosen, target: string): Change {
  const placeOf = (folder: string): string => [target, ...folder.split("/").slice(-1)].filter(Boolean).join("/");
  const leaving = chosen.folders.filter((folder) => folder !== target && placeOf(folder) !== folder);
  return together([
    moveTemplates(project, chosen.templates, target),
    ...leaving.map((folder) => moveFolder(project, files, folder, placeOf(folder))),
  ]);
}

export function templatesIn(project: Project, { templates, folders }: Chosen): Template[] {
  return [...new Set([...templates, ...folders.flatMap((folder) => templatesUnder(project, folder))])];
}

/** From a folder only templates go. Other blocks and other files stay where they are. */
export function deleteChosen(project: Project, files: readonly string[], chosen: Chosen): Change {
  const { edits, deletions = [] } = deleteTemplates(project, templatesIn(project, chosen));
  const markers = chosen.folders.flatMap((folder) => {
    const own = files.filter(
      (file) => file.startsWith(`${TEMPLATES_FOLDER}/${folder}/`) && file.endsWith(`/${MARKER}`),
    );
    if (own.length + templatesUnder(project, folder).length > 0) return own;
    throw new UserError(
      "usage",
      `The folder ${folder} holds no templates, only other files. Delete those in the Explorer.`,
    );
  });
  return { edits, deletions: [...deletions, ...markers] };
}

function ownTemplates(project: Project): Template[] {
  return project.templates.values().filter(({ builtIn }) => !builtIn);
}

function freeFolder(project: Project, files: readonly string[], folder: string, replaced?: string): string {
  const path = templateFolderPath(folder);
  const name = path.slice(TEMPLATES_FOLDER.length + 1);
  if (name === "") throw new UserError("usage", "A folder needs a name.");
  const isSame = (other: string): boolean =>
    other === replaced ? other === name : other.toLowerCase() === name.toLowerCase();
  if (templateFolders(project, files).some(isSame))
    throw new UserError("conflict", `There is a folder ${name} already.`);
  return path;
}

function pathEdits(project: Project, moves: readonly Move[]): TextEdit[] {
  return [...project.files.values()]
    .flatMap(({ tree }) => allBlocks(tree.blocks))
    .flatMap((block) => block.settings)
    .filter(({ name }) => PATH_KEYS.has(name))
    .flatMap(({ value }) => {
      const written = value.text
        .replace(/\s#.*/, "")
        .trim()
        .replace(/^["']?(\.\/)?|["']$/g, "");
      const move = moves.find(({ from }) => from === written);
      const at = value.text.indexOf(written);
      return move ? { location: value.locate(at, at + written.length)!, text: move.to } : [];
    });
}
