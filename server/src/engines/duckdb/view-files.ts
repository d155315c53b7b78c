import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { codeTokens, unquote } from "../../language/sql/tokens";
import { hasDataFileEnding, isEnvironmentFile } from "../file-names";
import type { DuckDbSession } from "./session";
import { quoteText } from "./text";

const HOME_OR_ADDRESS = /^~|^\w{2,}:/;

/**
 * The paths and globs that a database's own views name, with the files that they match. One that matches anything
 * outside the project is left out whole, so that its view fails and is not read in part.
 */
export async function filesOfViews(session: DuckDbSession, databasePath: string, root: string): Promise<string[]> {
  const named = await pathsInViews(session);
  if (named.length === 0) return [];
  const realRoot = realpathSync(root);
  const isInProject = (path: string): boolean => isUnder(root, path) || isUnder(realRoot, path);
  // A relative path is from wherever the database was built: the project's root, or the database's own folder.
  const isFromRoot = named.some((path) => !isAbsolute(path) && existsSync(resolve(root, beforeWildcards(path))));
  const base = isFromRoot ? root : dirname(databasePath);
  await session.run(`SET GLOBAL file_search_path = ${quoteText(base)}`);

  const readable: string[] = [];
  for (const path of named.filter((each) => isInProject(resolve(base, each)))) {
    const files = (await session.rows(`SELECT file FROM glob(${quoteText(path)})`)).flatMap(([file]) => file ?? []);
    const targets = files.map((file) => realpathSync(file));
    if (targets.every((target) => isUnder(realRoot, target) && !isEnvironmentFile(target))) {
      for (const each of [path, ...files]) readable.push(each);
    }
  }
  return readable;
}

async function pathsInViews(session: DuckDbSession): Promise<string[]> {
  const views = await session.rows("SELECT sql FROM duckdb_views() WHERE NOT internal");
  const texts = views
    .flatMap(([sql]) => codeTokens(sql ?? "", "duckdb"))
    .filter(({ kind }) => kind === "string" || kind === "quoted")
    .map(unquote);
  const isPath = (text: string): boolean => hasDataFileEnding(text) || /^[^*?[]+\/.*\*$/.test(text);
  return [...new Set(texts)].filter((text) => isPath(text) && !HOME_OR_ADDRESS.test(text));
}

function beforeWildcards(path: string): string {
  return path.replace(/[^/\\]*[*?[].*/s, "");
}

function isUnder(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== "..";
}
