import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { copyDuckDb } from "./duckdb";

export const TARGETS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64", "win32-arm64"];
export const THIS_TARGET = `${process.platform}-${process.arch}`;

const ROOT = join(__dirname, "..", "..");
const SHIPPED = ["dist", "syntaxes", "client/media", "examples/shop", "CHANGELOG.md"];
// The command line and the library ship in the npm package. What a run left in the example may hold data or secrets.
const LEFT_OUT = /^(cli\.js|commands\.js|.*\.cache|api\.js|types|make-data\.mjs|__pycache__|\..*)$/;
const ONLY_FOR_NPM = ["bin", "types", "files", "scripts", "mocha", "prettier", "dependencies", "devDependencies"];

/** Lays out the built extension as it will be installed, but for DuckDB. */
export function stage(folder: string): void {
  for (const path of SHIPPED.filter((shipped) => existsSync(join(ROOT, shipped)))) {
    cpSync(join(ROOT, path), join(folder, path), { recursive: true, filter: (from) => !LEFT_OUT.test(basename(from)) });
  }
  cpSync(join(__dirname, "listing.md"), join(folder, "README.md"));
  const manifest: Record<string, unknown> = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  for (const key of ONLY_FOR_NPM) delete manifest[key];
  manifest.exports = { "./package.json": "./package.json" };
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest, null, 2));
  writeFileSync(join(folder, ".vscodeignore"), "");
}

/** Packs what `npm run build` made, and gives the path of the `.vsix`. */
export async function packVsix(target: string, outputFolder: string): Promise<string> {
  const { createVSIX } = await import("@vscode/vsce");
  const { name, version } = await import("../../package.json");
  const packagePath = resolve(outputFolder, `${name}-${version}-${target}.vsix`);
  const cwd = mkdtempSync(join(tmpdir(), "dqrule-vsix-"));
  try {
    stage(cwd);
    // vsce leaves out a top-level node_modules that npm did not make. Node finds this one just as well.
    copyDuckDb(join(ROOT, "node_modules"), join(cwd, "dist", "node_modules"), target);
    await createVSIX({
      cwd,
      packagePath,
      target,
      dependencies: false,
      allowMissingRepository: true,
      skipLicense: true,
      rewriteRelativeLinks: false,
    });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
  return packagePath;
}
