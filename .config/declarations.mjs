import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const SOURCES = "server/src";
const OUTPUT = "dist/types";

function modifiedAt(path) {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** With no type check, one file at a time, so what these files export must state its type. */
async function declare(source, target) {
  const { default: typescript } = await import("typescript");
  const { outputText, diagnostics } = typescript.transpileDeclaration(readFileSync(source, "utf8"), {
    fileName: source,
  });
  for (const { messageText } of diagnostics)
    throw new Error(`${source}: ${typescript.flattenDiagnosticMessageText(messageText, " ")}`);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, outputText);
}

/** Writes the declarations of the library's entry and of the files that they name. TypeScript loads only if one is stale. */
export async function buildDeclarations() {
  const modules = new Set(["api"]);
  for (const name of modules) {
    const [source, target] = [join(SOURCES, `${name}.ts`), join(OUTPUT, `${name}.d.ts`)];
    if (modifiedAt(source) >= modifiedAt(target)) await declare(source, target);
    for (const [, path] of readFileSync(target, "utf8").matchAll(/ from "(\.[^"]+)";/g))
      modules.add(join(dirname(name), path));
  }
}
