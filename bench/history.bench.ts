// What history adds to a run of the command line: with three years of it against one month, and recording at all.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Period } from "../server/src/base/time/period";
import { openHistoryStore } from "../server/src/history/folder-store";
import { ProjectHistory } from "../server/src/history/project-history";
import { loadProject } from "../server/src/project/disk/load";
import type { Report } from "../server/src/run/report";
import { TestProject } from "../test/support/project";
import { median } from "./support/measure";

const TODAY = "2026-12-01";
const ROUNDS = Number(process.argv[2] ?? 9);
const TABLE = `CREATE TABLE t (part integer, amount integer);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000) INSERT INTO t SELECT i % 20, i % 97 FROM n`;
const FLUCTUATIONS = ["day_1", "day_7", "day_30", "day_1_7_30", "avg_7d", "avg_30d", "previous_cycle"];
const EVERY_METHOD = [
  "fail: < 0",
  ...FLUCTUATIONS.map((method) => `verify: ${method}\n    fail: > 50%`),
  ...["variance_7d", "variance_30d"].map((method) => `verify: ${method}\n    fail: > 9`),
  "verify: dynamic",
];

function rules(datasets: number, each: number, judgings: readonly string[]): string {
  const rule = (index: number): string =>
    `  rule r${index}\n    metric: sum(amount) + ${index}\n    ${judgings[index % judgings.length]}\n`;
  const dataset = (part: number): string =>
    `dataset d${part}\n  table: t\n  where: part = ${part}\n${Array.from({ length: each }, (_, index) => rule(index)).join("")}`;
  return Array.from({ length: datasets }, (_, part) => dataset(part)).join("");
}

async function fill(project: TestProject, folder: string, days: number): Promise<string[]> {
  const model = loadProject(project.root);
  const history = new ProjectHistory(model, project.root, openHistoryStore(project.root, join(project.root, folder)));
  for (const rule of model.datasets.flatMap((dataset) => dataset.rules)) {
    const { filing } = await history.seriesOf(rule);
    for (let day = 1; day <= days; day++) {
      const value = String(24_000 + ((day * 7919) % 500));
      history.view.add(filing, Period.of(TODAY).plus(-day), { value, unit: "number" });
    }
  }
  await history.view.save();
  return ["--history", folder];
}

/** The median seconds of each variant, run in turns. */
function seconds(project: TestProject, variants: readonly string[][]): number[] {
  const times = variants.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    variants.forEach((options, index) => {
      const started = performance.now();
      const { stdout } = project.cli(["run", "--now", TODAY, "--format", "json", ...options]);
      times[index]!.push((performance.now() - started) / 1000);
      assert(
        (JSON.parse(stdout) as Report).results.every(({ outcome }) => outcome !== "no_data" && outcome !== "error"),
      );
    });
  }
  return times.map(median);
}

async function main(): Promise<void> {
  const table: Record<string, object> = {};
  const add = (name: string, [less, more]: number[]): void => {
    table[name] = { seconds: `${more!.toFixed(3)} / ${less!.toFixed(3)}`, ratio: (more! / less!).toFixed(2) };
  };
  for (const [name, judgings] of Object.entries({ "every method": EVERY_METHOD, "all dynamic": ["verify: dynamic"] })) {
    const project = await TestProject.onSqlite(TABLE, { "rules.dqrule": rules(20, 50, judgings) });
    const variants = [await fill(project, ".month", 31), await fill(project, ".years", 1096)];
    add(`1,000 rules, ${name}: three years / one month`, seconds(project, variants));
  }
  const small = await TestProject.onSqlite(TABLE, { "rules.dqrule": rules(1, 10, ["fail: < 0"]) });
  add("10 rules: recorded / --no-record", seconds(small, [["--no-record"], []]));
  console.table(table);
}

void main();
