// Readies a fresh clone for `npm start`, `npm test` and `npm run bench`. It can import nothing that is installed.
import { execFileSync, execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

const cwd = join(import.meta.dirname, "..");
if (!existsSync(join(cwd, "node_modules", ".package-lock.json"))) {
  execSync("npm ci --ignore-scripts --no-audit --no-fund --loglevel=error", { cwd, stdio: "inherit" });
}
execFileSync(process.execPath, ["esbuild.mjs"], { cwd, stdio: "inherit" });
