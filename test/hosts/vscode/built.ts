import { execFileSync } from "node:child_process";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { stage } from "../../../client/packaging/vsix";
import { installVsix, removeFolder, temporaryFolder } from "./code-server";
import { ROOT } from "./install";

// The runner builds once, before its jobs start. Another build would rewrite files that other jobs are running.
let isBuilt = process.env.DQRULE_BUILT === "true";
let extensions: string | undefined;

export function build(): void {
  if (!isBuilt) execFileSync(process.execPath, [join(ROOT, "esbuild.mjs")], { stdio: "pipe" });
  isBuilt = true;
}

/**
 * A folder of extensions, outside the checkout, that holds ours: packed and installed once for the whole test run.
 * DQRULE_VSIX names a package to install instead, or is `staged` to take the package's files without zipping them.
 */
export function installedExtensions(): string {
  if (extensions) return extensions;
  const folder = temporaryFolder("extensions");
  process.once("exit", () => removeFolder(folder));
  const installed = join(folder, "extensions");
  const chosen = process.env.DQRULE_VSIX;
  if (chosen === "staged") {
    build();
    stage(join(installed, "dqrule"));
    symlinkSync(join(ROOT, "node_modules"), join(installed, "dqrule", "dist", "node_modules"), "junction");
  } else installVsix(chosen ?? pack(folder), installed);
  return (extensions = installed);
}

function pack(folder: string): string {
  build();
  const main = join(ROOT, "client", "packaging", "main.ts");
  execFileSync(process.execPath, ["--import=tsx", main, "--out", folder], { cwd: ROOT, stdio: "pipe" });
  return join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".vsix"))!,
  );
}
