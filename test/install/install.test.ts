import assert from "node:assert/strict";
import { execFileSync, execSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { TestProject } from "../support/project";

const ROOT = join(__dirname, "../..");
const npm = (line: string, cwd: string) =>
  execSync(`npm ${line} --no-audit --no-fund --prefer-offline`, { cwd, stdio: "pipe" });
const git = (cwd: string, ...args: string[]) => execFileSync("git", args, { cwd, encoding: "utf8" });

/** What a clone would hold if the work in this checkout were committed. */
function freshClone(): string {
  const { root } = new TestProject();
  const files = git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(root, file));
  git(root, "init", "--quiet");
  git(root, "add", ".");
  git(root, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message", "Copy");
  return root;
}

/** Installs the package into a project of its own, and runs the shop there through the command and the library. */
function checkInstalled(from: string) {
  const user = new TestProject({
    "package.json": "{}",
    "use.mjs": `
      import { openProject } from "dqrule";
      const project = await openProject("shop");
      console.log((await project.run({ rules: ["orders.amount_is_positive"] })).results[0].failed);
      await project.close();
    `,
  });
  npm(`install "${from}"`, user.root);
  cpSync(join(clone, "examples/shop"), user.path("shop"), { recursive: true });
  const run = spawnSync("npx --no -- dqrule run shop --format json --rows 1", {
    cwd: user.root,
    shell: true,
    encoding: "utf8",
  });
  assert.equal(run.status, 1, run.stderr + run.stdout);
  const rowOf = (id: string) => JSON.parse(run.stdout).results.find((result) => result.id === id).sample.rows[0];
  assert.deepEqual(
    [rowOf("orders.amount_is_positive")[3], rowOf("deliveries.sent_before_delivered")[0]],
    ["-35.5", "P700020"],
  );
  assert.equal(execFileSync(process.execPath, ["use.mjs"], { cwd: user.root, encoding: "utf8" }), "3\n");
  const { types } = JSON.parse(readFileSync(user.path("node_modules/dqrule/package.json"), "utf8"));
  assert.match(readFileSync(join(user.path("node_modules/dqrule"), types), "utf8"), /openProject/);
}

let clone: string;

describe("installing", function () {
  this.timeout(900_000);
  before(() => (clone = freshClone()));

  it("starts from a fresh clone with nothing else typed, and hands the example to `code`", function () {
    if (process.platform === "win32") this.skip();
    const editor = new TestProject({ code: `#!/bin/sh\nprintf '%s\\n' "$@" > "$0.arguments"\n` });
    execFileSync("chmod", ["+x", editor.path("code")]);
    const env = { ...process.env, PATH: `${editor.root}:${process.env.PATH}`, npm_config_prefer_offline: "true" };
    assert.match(
      execSync("npm start", { cwd: clone, env, encoding: "utf8", stdio: "pipe" }),
      /3 of 60 rows fail\n\n.*amount.*\n.*-35\.5/,
    );
    assert.deepEqual(readFileSync(editor.path("code.arguments"), "utf8").split("\n").slice(0, 2), [
      `--extensionDevelopmentPath=${clone}`,
      join(clone, "examples/shop"),
    ]);
    assert.equal(git(clone, "status", "--porcelain"), "");
  });

  it("runs from the tarball", () => {
    execFileSync(process.execPath, [".config/setup.mjs"], { cwd: clone });
    const folder = join(new TestProject().root, "packed");
    mkdirSync(folder);
    npm(`pack --pack-destination "${folder}"`, clone);
    checkInstalled(join(folder, readdirSync(folder)[0]!));
  });

  it("runs from a git URL", () => checkInstalled(`git+${pathToFileURL(clone)}`));

  it("has a lock file that names no registry", () => {
    assert.doesNotMatch(readFileSync(join(ROOT, "package-lock.json"), "utf8"), /"resolved"/);
  });
});
