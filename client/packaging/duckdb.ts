import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dependencies } from "../../package.json";

const FOR_EVERY_PLATFORM = ["@duckdb/node-bindings", "detect-libc"];

/** Copies DuckDB, with the native library of one platform, from the project's packages to another `node_modules`. */
export function copyDuckDb(installed: string, modules: string, target: string): void {
  const copy = (from: string, name: string): void =>
    cpSync(join(from, name), join(modules, name), {
      recursive: true,
      dereference: true,
      filter: (path) => !/\.(d\.ts|map)$/.test(path),
    });
  for (const name of FOR_EVERY_PLATFORM) copy(installed, name);

  const native = `@duckdb/node-bindings-${target}`;
  if (existsSync(join(installed, native))) return copy(installed, native);
  const folder = mkdtempSync(join(tmpdir(), "dqrule-duckdb-"));
  try {
    download(`${native}@${dependencies["@duckdb/node-bindings"]}`, folder);
    copy(join(folder, "node_modules"), native);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function download(specifier: string, folder: string): void {
  const npm = process.env.npm_execpath;
  if (!npm) throw new Error(`Fetching ${specifier} needs npm. Run this as "npm run package".`);
  writeFileSync(join(folder, "package.json"), "{}");
  // Without --force, npm refuses a package made for another platform.
  const flags = ["--force", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync(process.execPath, [npm, "install", "--prefix", folder, ...flags, specifier], { stdio: "pipe" });
}
