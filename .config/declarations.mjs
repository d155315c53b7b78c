import { buildSync } from "esbuild";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const SOURCES = "server/src";
const OUTPUT = "dist/types";
const BLOCKS = join("api", "blocks");

function modifiedAt(path) {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** With no type check, one file at a time, so what these files export must state its type. */
async function declare(source) {
  const { default: typescript } = await import("typescript");
  const { outputText, diagnostics } = typescript.transpileDeclaration(readFileSync(source, "utf8"), {
    fileName: source,
  });
  for (const { messageText } of diagnostics)
    throw new Error(`${source}: ${typescript.flattenDiagnosticMessageText(messageText, " ")}`);
  return outputText;
}

/** The key table is TypeScript and gathers the measures' rows, so it is bundled to be read. */
function blockTypes() {
  const [{ text }] = buildSync({
    entryPoints: [".config/block-types.ts"],
    bundle: true,
    platform: "node",
    packages: "external",
    write: false,
  }).outputFiles;
  const module = { exports: {} };
  new Function("module", "require", text)(module, createRequire(import.meta.url));
  return module.exports.BLOCK_TYPES;
}

/** Writes the declarations of the library's entry and of the files that they name. TypeScript loads only if one is stale. */
export async function buildDeclarations() {
  const modules = new Set(["api"]);
  for (const name of modules) {
    const [source, target] = [join(SOURCES, `${name}.ts`), join(OUTPUT, `${name}.d.ts`)];
    mkdirSync(dirname(target), { recursive: true });
    if (name === BLOCKS) writeFileSync(target, blockTypes());
    else if (modifiedAt(source) >= modifiedAt(target)) writeFileSync(target, await declare(source));
    for (const [, path] of readFileSync(target, "utf8").matchAll(/ from "(\.[^"]+)";/g))
      modules.add(join(dirname(name), path));
  }
}
