// Runs the shop's rules, and opens the shop with the extension where VS Code's `code` is on the PATH.
import { spawnSync } from "node:child_process";
import { join } from "node:path";

const BLOCKED = 1;
const root = join(import.meta.dirname, "..");
const shop = join(root, "examples", "shop");

console.log("$ dqrule run examples/shop --rows 5\n");
const run = spawnSync(process.execPath, [join(root, "dist", "cli.js"), "run", shop, "--rows", "5"], {
  stdio: "inherit",
});
// The example has planted faults, so "blocked" is what it should say.
if (run.status !== BLOCKED) process.exit(2);
console.log("\nThe example's faults are planted. In a pipeline, this run would exit with 1.");

// On Windows `code` is a batch file, which only a shell can start.
const shell = process.platform === "win32";
const paths = [`--extensionDevelopmentPath=${root}`, shop, join(shop, "rules", "orders.dqrule")];
const editor = spawnSync("code", shell ? paths.map((path) => `"${path}"`) : paths, { shell, stdio: "ignore" });
console.log(
  editor.status === 0
    ? "It is open in VS Code: click a run icon in the gutter."
    : "With VS Code's `code` on the PATH, this also opens it in the editor.",
);
