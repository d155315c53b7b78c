import { statSync, type BigIntStats } from "node:fs";
import { basename, isAbsolute, relative, resolve, sep } from "node:path";
import { globSync, isDynamicPattern } from "tinyglobby";
import { missingPath } from "../duckdb/missing";
import { EngineError, type FileRelation } from "../engine";

export interface DataFile {
  /** Absolute. */
  readonly path: string;
  /** From the root, or in a folder dataset from that folder, with `/` on every system. */
  readonly label: string;
  readonly stats: BigIntStats;
}

/** The files of a relation at one moment. */
export interface Listing {
  readonly files: readonly DataFile[];
  readonly isGlob: boolean;
  /** Differs once any of the files has changed, come or gone. */
  readonly version: string;
}

const ENVIRONMENT_FILE = /^\.env(\.|$)/i;

export function locate(root: string, relation: FileRelation): Listing {
  const found = find(root, relation);
  // A dataset needs no SQL, so any rule file could otherwise have the project's passwords shown as rows.
  const secrets = relation.kind === "file" && found.files.find(({ path }) => ENVIRONMENT_FILE.test(basename(path)));
  if (secrets) throw new EngineError("source", `${secrets.label} holds secrets, so it cannot be a dataset.`);
  return found;
}

function find(root: string, relation: FileRelation): Listing {
  if (relation.kind === "rows") return listing([], root, false);
  const path = resolve(root, relation.path);
  const stats = statOf(path);
  if (relation.kind === "folder") {
    if (!stats && !relation.dated) throw missingPath("folder", path);
    if (stats?.isFile()) throw new EngineError("source", `${path} is a file. Use \`file\` to check its rows.`);
    return listing(stats ? matches("**", path) : [], path, false);
  }
  if (stats?.isDirectory()) {
    const hint = `Use \`folder\` to list its files, or a glob such as ${relation.path.replace(/\/?$/, "/*.csv")}.`;
    throw new EngineError("source", `${path} is a folder. ${hint}`);
  }
  // Parentheses are common in the names of real files, so they alone do not turn a missing file into an empty glob.
  if (stats || !isDynamicPattern(relation.path.replace(/[()\\]/g, ""))) {
    if (!stats && !relation.dated) throw missingPath("file", path);
    return listing([path], root, false);
  }
  const pattern = relative(root, path).replaceAll(sep, "/").replace(/[()]/g, "\\$&");
  // Excel keeps a lock file named `~$...` beside a workbook that is open.
  const paths = matches(pattern, root).filter((match) => !basename(match).startsWith("~$"));
  return listing(paths, root, true);
}

function matches(pattern: string, cwd: string): string[] {
  return globSync(pattern, { cwd, absolute: true, expandDirectories: false })
    .map((path) => resolve(path))
    .sort();
}

function listing(paths: readonly string[], base: string, isGlob: boolean): Listing {
  const files = paths.flatMap((path) => {
    const stats = statOf(path);
    const label = relative(base, path);
    return stats?.isFile() ? [{ path, label: isAbsolute(label) ? label : label.replaceAll(sep, "/"), stats }] : [];
  });
  const versions = files.map(({ path, stats }) => [path, stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs]);
  return { files, isGlob, version: versions.join("\n") };
}

function statOf(path: string): BigIntStats | undefined {
  return statSync(path, { bigint: true, throwIfNoEntry: false });
}
