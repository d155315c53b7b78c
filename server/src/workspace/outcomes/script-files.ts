import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Script } from "../../language/model/types";
import { cached } from "../../base/text/groups";

const IMPORT = /^[ \t]*(?:from[ \t]+(\S+)[ \t]+)?import[ \t]+(\([^)]*|.*)/gm;

interface Module {
  readonly digest: string;
  readonly imports: readonly string[];
}

/** The project's Python files as they are on disk, each read once. */
export class ScriptFiles {
  private readonly modules = new Map<string, Module | undefined>();

  constructor(private readonly root: string) {}

  /** A digest of a script's file, and of each file of the project that it imports, however indirectly. */
  readBy(script: Script, ruleFile: string): string[] {
    const entry = resolve(this.root, script.kind === "file" ? script.path : ruleFile);
    const pathsOf = (imports: readonly string[], importer: string): string[] =>
      imports.flatMap((name) => filesOf(name, importer, [dirname(entry), this.root]));
    const paths = new Set(script.kind === "file" ? [entry] : pathsOf(importsIn(script.code.text), entry));
    const digests: string[] = [];
    for (const path of paths) {
      const found = cached(this.modules, path, () => readModule(path));
      if (!found) continue;
      digests.push(found.digest);
      for (const imported of pathsOf(found.imports, path)) paths.add(imported);
    }
    return digests;
  }
}

/** Most names are of installed packages, which have no file here. */
function readModule(path: string): Module | undefined {
  try {
    const code = readFileSync(path, "utf8");
    return { digest: hash("sha256", code), imports: importsIn(code) };
  } catch {
    return undefined;
  }
}

/** `from a import b` gives `a.b`, since `b` may be a module too. */
function importsIn(code: string): string[] {
  return [...code.matchAll(IMPORT)].flatMap(([, from, names = ""]) => {
    const prefix = from === undefined ? "" : from.replace(/\.?$/, ".");
    return names.split(",").map((name) => prefix + (/[\p{L}\p{N}_.]+/u.exec(name)?.[0] ?? ""));
  });
}

/** Where Python would look for a dotted name, and for the packages above it. */
function filesOf(name: string, importer: string, searched: readonly string[]): string[] {
  const levelsUp = name.length - name.replace(/^\.+/, "").length;
  const folders = levelsUp > 0 ? [resolve(importer, "../".repeat(levelsUp))] : searched;
  const parts = name.split(".").filter(Boolean);
  const stems = folders.flatMap((folder) => parts.map((_, index) => join(folder, ...parts.slice(0, index + 1))));
  return stems.flatMap((stem) => [`${stem}.py`, join(stem, "__init__.py")]);
}
