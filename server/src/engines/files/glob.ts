import { readdirSync, realpathSync } from "node:fs";
import nodePath, { join, type PlatformPath } from "node:path";
import picomatch from "picomatch";
import { onPath, statOf } from "./disk";

/** Parentheses are common in the names of real files, so they are never part of a glob. */
const escaped = (pattern: string): string => pattern.replace(/[()]/g, "\\$&");

export interface Glob {
  /** The folder that the glob starts in. Absolute. */
  readonly base: string;
  readonly pattern: string;
}

export interface Search {
  /** Both take a path from the base, with `/` on every system. */
  readonly matches: (path: string) => boolean;
  readonly leadsOn: (path: string) => boolean;
}

/** Undefined for a plain path. The base goes through no glob library, which would make `//server/share` local. */
export function splitGlob(root: string, written: string, system: PlatformPath = nodePath): Glob | undefined {
  const steps = written.split(system.sep === "/" ? "/" : /[\\/]/);
  const at = steps.findIndex((step) => /[*?]|\[.+\]|\{/.test(step));
  const pattern = steps.slice(at).join("/");
  if (at < 0 || !picomatch.scan(pattern.replace(/[()\\]/g, "")).isGlob) return undefined;
  const folder = [...steps.slice(0, at), ""].join("/");
  return { base: system.resolve(root, folder), pattern: nodePath.posix.normalize(pattern) };
}

/** Hidden names match only when the dot is written. An ending matches in any case, as `.CSV` does `.csv`. */
export function searchFor(pattern: string): Search {
  const inLowerCase = (path: string): string =>
    path.replace(/\.(\w+(\.gz)?|\{[\w,.]+\})$/i, (end) => end.toLowerCase());
  const options = { posix: true, nonegate: true };
  const isMatch = picomatch([pattern, inLowerCase(pattern)].map(escaped), options);
  const { parts = [] } = picomatch.scan(escaped(pattern), { parts: true, nonegate: true });
  // Braces that hold a `/` can match at any depth.
  const steps = (parts.length > 0 ? parts : [pattern]).map((part) => (part.includes("/") ? "**" : part));
  const folders = steps.at(-1) === "**" ? steps : steps.slice(0, -1);
  const ways = folders.map((_, at) => folders.slice(0, at + 1).join("/"));
  return { matches: (path) => isMatch(path) || isMatch(inLowerCase(path)), leadsOn: picomatch(ways, options) };
}

/**
 * The files that match, and what `inFolder` makes of each folder that does.
 * Glob libraries pass over what they cannot read; here that is an error.
 */
export function walk(base: string, search: Search, inFolder: (path: string) => string[] = () => []): string[] {
  const found: string[][] = [];
  const visit = (folder: string, prefix: string, above: readonly string[]): void => {
    const real = onPath(folder, () => realpathSync(folder));
    if (real === undefined || above.includes(real)) return;
    for (const entry of onPath(folder, () => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const [path, label] = [join(folder, entry.name), prefix + entry.name];
      const [matches, leadsOn] = [search.matches(label), !entry.isFile() && search.leadsOn(label)];
      if (!matches && !leadsOn) continue;
      const isFolder = (entry.isSymbolicLink() ? statOf(path) : entry)?.isDirectory();
      if (matches) found.push(isFolder ? inFolder(path) : [path]);
      if (isFolder && leadsOn) visit(path, `${label}/`, [...above, real]);
    }
  };
  if (statOf(base)?.isDirectory()) visit(base, "", []);
  return [...new Set(found.flat())].sort();
}
