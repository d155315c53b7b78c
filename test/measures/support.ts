import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { takeRows } from "../../server/src/engines/engine";
import { loadProject } from "../../server/src/project/disk/load";
import type { RunOptions } from "../../server/src/run/options";
import { findRule } from "../../server/src/run/selection";
import { Workspace } from "../../server/src/workspace";
import { dedent, type TestProject } from "../support/project";

/** An interpreter with pandas, or with nothing installed. The first call may have to install it. */
export function python(environment: "pandas" | "bare"): string {
  const script = join(__dirname, "../hosts/python.mjs");
  return execFileSync(process.execPath, [script, environment], { encoding: "utf8" }).trim();
}

/** Makes that interpreter the default of a suite. */
export function usePython(environment: "pandas" | "bare"): void {
  const earlier = process.env.DQRULE_PYTHON;
  before(function () {
    this.timeout(600_000);
    process.env.DQRULE_PYTHON = python(environment);
  });
  after(() => {
    if (earlier === undefined) delete process.env.DQRULE_PYTHON;
    else process.env.DQRULE_PYTHON = earlier;
  });
}

/** All of a rule's failed rows, after a row of their columns' names. */
export async function allFailedRows({ root }: TestProject, id: string, isolate = false) {
  const [project, workspace] = [loadProject(root), new Workspace({ root, isolate })];
  try {
    const { batches } = await workspace.failedRows(project, findRule(project, id), { isDateGiven: false });
    const { columns, rows } = await takeRows(batches);
    return [columns.map(({ name }) => name), ...rows];
  } finally {
    await workspace.close();
  }
}

export async function until(condition: () => unknown): Promise<void> {
  while (!condition()) await pause(20);
}

/** A process that has ended but that nobody has waited for yet does not count. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return (
      process.platform === "win32" ||
      !/^\s*Z/.test(execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }))
    );
  } catch {
    return false;
  }
}

/** A rule or a probe of a dataset, with inline Python. */
export function block(header: string, code: string, key = ""): string {
  return `  ${header}\n${key && `    ${key}\n`}    python:\n${dedent(code).trimEnd().replace(/^/gm, "      ")}\n`;
}

export function returning(value: string): string {
  return `def process(last_values, dataset, partition_id): return ${value}`;
}

/** Runs some rules of a dataset, and gives "outcome: message" by name. `dataset` may go on with its keys. */
export async function judged(
  project: TestProject,
  dataset: string,
  rules: Record<string, string>,
  options: RunOptions = {},
): Promise<Record<string, string>> {
  const blocks = Object.entries(rules).map(([name, lines]) => `  rule ${name}\n${lines.replace(/^/gm, "    ")}\n`);
  const results = await project.results(`dataset ${dataset}\n${blocks.join("")}`, { record: false, ...options });
  return Object.fromEntries(
    Object.values(results).map(({ id, outcome, message }) => [id.split(".")[1], `${outcome}: ${message}`]),
  );
}
