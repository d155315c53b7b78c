import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";

const CODE_SERVER = "4.139.1";
const NODE = "24.24.0";

export const ROOT = join(__dirname, "..", "..", "..");
export const CACHE = join(ROOT, ".cache");

const HOME = join(CACHE, `code-server-${CODE_SERVER}`);
const NODE_PACKAGE = `node-${process.platform}-${process.arch}`;

/** The command that starts code-server, on the Node that it needs. The first call installs both from npm. */
export function codeServerCommand(): [node: string, entry: string] {
  if (!existsSync(HOME)) install();
  const modules = join(HOME, "node_modules");
  return [join(modules, NODE_PACKAGE, "bin", "node"), join(modules, "code-server", "out", "node", "entry.js")];
}

function install(): void {
  mkdirSync(CACHE, { recursive: true });
  // Put in place by rename, so that a half-finished install is never taken for a whole one.
  const folder = mkdtempSync(join(CACHE, "installing-"));
  const npm = (cwd: string, args: string[], env = {}) =>
    execFileSync("npm", [...args, "--no-audit", "--no-fund"], { cwd, env: { ...process.env, ...env }, stdio: "pipe" });
  try {
    writeFileSync(join(folder, "package.json"), "{}");
    npm(folder, ["install", "-E", "--ignore-scripts", `code-server@${CODE_SERVER}`, `${NODE_PACKAGE}@${NODE}`]);
    const vscode = join(folder, "node_modules", "code-server", "lib", "vscode");
    const node = join(folder, "node_modules", NODE_PACKAGE);
    npm(vscode, ["install", "--omit=dev", "--ignore-scripts"]);
    npm(vscode, ["rebuild", "@vscode/spdlog", "@vscode/native-watchdog"], {
      PATH: join(node, "bin") + delimiter + process.env.PATH,
      npm_config_nodedir: node,
    });
    if (!existsSync(HOME)) renameSync(folder, HOME);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
