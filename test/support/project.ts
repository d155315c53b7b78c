import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Sources } from "../../server/src/catalog/sources";
import { loadProject } from "../../server/src/project/disk/load";
import type { RunOptions } from "../../server/src/run/options";
import type { Report, RuleResult } from "../../server/src/run/report";
import { runRules } from "../../server/src/run/run-rules";
import { onSqlite } from "./admin";

export const CLI = join(__dirname, "../../dist/cli.js");

// Given extra certificates, Node parses all of its own as it starts, which is a third of a short command's time.
const PLAIN_ENV = { NO_COLOR: "1", NODE_EXTRA_CA_CERTS: undefined };

const folders: string[] = [];
process.on("exit", () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** Takes the common indent off, so that a rule file can be written in line with the test. */
export function dedent(text: string): string {
  if (!text.startsWith("\n")) return text;
  const indent = /^\n+([ ]*)/.exec(text)![1]!;
  return text
    .slice(1)
    .replace(new RegExp(`^${indent}`, "gm"), "")
    .replace(/[ ]+$/, "");
}

/** A project in a temporary folder, which goes when the process ends. */
export class TestProject {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "dqrule-project-")));

  constructor(files: Record<string, string | Uint8Array> = {}) {
    folders.push(this.root);
    this.write(files);
  }

  /** A project whose connection `db` is a SQLite file that `sql` fills. */
  static async onSqlite(sql: string, files: Record<string, string> = {}): Promise<TestProject> {
    const project = new TestProject({
      "project.dqrule": "connection db\n  type: sqlite\n  path: db.sqlite\n",
      ...files,
    });
    await onSqlite(project.path("db.sqlite"), sql);
    return project;
  }

  path(name: string): string {
    return join(this.root, name);
  }

  /** Text that starts with a line break is dedented. */
  write(files: Record<string, string | Uint8Array>): this {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), typeof content === "string" ? dedent(content) : content);
    }
    return this;
  }

  /** Runs in this process, from source. */
  async run(options: RunOptions = {}): Promise<Report> {
    const sources = new Sources({ root: this.root });
    try {
      return await runRules(loadProject(this.root), sources, options);
    } finally {
      await sources.close();
    }
  }

  /** Makes `rules` the file rules.dqrule, runs the project, and gives the results by id. */
  async results(rules: string, options: RunOptions = {}): Promise<Record<string, RuleResult>> {
    const report = await this.write({ "rules.dqrule": rules }).run(options);
    return Object.fromEntries(report.results.map((result) => [result.id, result]));
  }

  /** Runs the built command line in the project's root. */
  cli(args: readonly string[], env: NodeJS.ProcessEnv = {}) {
    const options = { cwd: this.root, env: { ...process.env, ...PLAIN_ENV, ...env }, maxBuffer: Infinity };
    const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], { ...options, encoding: "utf8" });
    return { status, stdout, stderr };
  }

  /** As `cli`, for a test that must act while it runs. */
  start(args: readonly string[], env: NodeJS.ProcessEnv = {}) {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd: this.root,
      env: { ...process.env, ...PLAIN_ENV, ...env },
    });
    const output = { stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
    const ended = new Promise<typeof output & { status: number | null }>((resolve) =>
      child.on("close", (status) => resolve({ ...output, status })),
    );
    return { child, output, ended };
  }
}
