import { realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve } from "node:path";
import type { Project } from "../model/types";
import { findRoot, projectPath } from "../project/files";
import { loadProject } from "../project/load";
import { selectedFiles } from "../run/selection";
import { UserError } from "../text/location";

export interface Opened {
  readonly root: string;
  readonly project: Project;
  /** The given paths as the project spells them; undefined when none was given. */
  readonly paths: readonly string[] | undefined;
}

/** The project that some files or folders belong to, or with none the current folder's. */
export function openPaths(given: readonly string[], environment: string | undefined): Opened {
  const here = realpathSync(process.cwd());
  const places = (given.length > 0 ? given : ["."]).map((written) => {
    const stats = statSync(written, { throwIfNoEntry: false });
    if (!stats) throw new UserError(`There is no file or folder ${resolve(written)}.`);
    if (!stats.isDirectory() && !written.endsWith(".dqrule")) throw new UserError(`${written} is not a .dqrule file.`);
    const path = resolve(here, written);
    const folder = stats.isDirectory() ? path : dirname(path);
    const fromHere = relative(here, folder);
    const isOutside = /^\.\.([\\/]|$)/.test(fromHere) || isAbsolute(fromHere);
    return { written, path, root: findRoot(folder) ?? (isOutside ? folder : here) };
  });
  const { root, written: first } = places[0]!;
  const stranger = places.find((place) => place.root !== root);
  if (stranger) throw new UserError(`${first} and ${stranger.written} are in different projects. Give one at a time.`);

  const project = loadProject(root, environment);
  const paths = places.map(({ path }) => projectPath(root, path));
  for (const [index, path] of given.length > 0 ? paths.entries() : []) {
    if (selectedFiles(project, { paths: [path] }).length === 0)
      throw new UserError(`${given[index]} holds no rule file of the project at ${root}.`);
  }
  return { root, project, paths: given.length > 0 ? paths : undefined };
}

/** A project's file as seen from the current folder, so that a terminal can link to it. */
export function shownPath(root: string, file: string): string {
  return relative(realpathSync(process.cwd()), resolve(root, file));
}
