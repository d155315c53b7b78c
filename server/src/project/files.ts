import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { LIMITS } from "../limits";
import { type FileContent, TOO_LARGE } from "../model/project";
import { PROJECT_FILE } from "../model/shared";
import { messageOf } from "../text/prose";

/** The nearest folder at or above `folder` that holds `project.dqrule`. */
export function findRoot(folder: string): string | undefined {
  const here = resolve(folder);
  if (existsSync(join(here, PROJECT_FILE))) return here;
  return dirname(here) === here ? undefined : findRoot(dirname(here));
}

/** A path as the model spells it: relative to the root, with forward slashes. */
export function projectPath(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, "/");
}

export function isIgnoredFolder(name: string): boolean {
  return name.startsWith(".") || name === "node_modules";
}

/** Every rule file of the project. A folder with its own `project.dqrule` is another project. */
export function readRuleFiles(root: string): Map<string, FileContent> {
  const contents = new Map<string, FileContent>();
  const visited = new Set<string>();
  const visit = (folder: string): void => {
    const real = realpathSync(folder);
    if (visited.has(real)) return;
    visited.add(real);
    const entries = readdirSync(folder, { withFileTypes: true });
    if (folder !== root && entries.some(({ name }) => name === PROJECT_FILE)) return;
    for (const entry of entries) {
      const path = join(folder, entry.name);
      try {
        const kind = entry.isSymbolicLink() ? statSync(path) : entry;
        if (kind.isDirectory() && !isIgnoredFolder(entry.name)) visit(path);
        else if (kind.isFile() && entry.name.endsWith(".dqrule"))
          contents.set(projectPath(root, path), readRuleFile(path));
      } catch (error) {
        // A folder that is closed to us, such as a database's, is common. A rule file that is must be reported.
        if (entry.name.endsWith(".dqrule") && !entry.name.startsWith(".")) {
          contents.set(projectPath(root, path), { unreadable: `This file cannot be read: ${messageOf(error)}` });
        }
      }
    }
  };
  visit(root);
  return contents;
}

export function readRuleFile(path: string): FileContent {
  try {
    if (statSync(path).size > LIMITS.ruleFileBytes) return TOO_LARGE;
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const isEncoding = (error as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA";
    return {
      unreadable: isEncoding
        ? "This file is not UTF-8. Save it as UTF-8."
        : `This file cannot be read: ${messageOf(error)}`,
    };
  }
}
