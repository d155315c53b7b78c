import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Period } from "../../server/src/base/time/period";
import { openHistoryStore } from "../../server/src/history/folder-store";
import { ProjectHistory } from "../../server/src/history/project-history";
import { judge } from "../../server/src/judge/judge";
import type { Measurement, Sample } from "../../server/src/judge/types";
import { loadProject } from "../../server/src/project/disk/load";
import { findRule } from "../../server/src/run/selection";
import { Workspace } from "../../server/src/workspace";
import { TestProject } from "../support/project";

const scratch = new TestProject();

/** A rule with these settings, separated by `|`, read as a user's file would be. */
export function ruleWith(settings: string) {
  const lines = settings.split("|").map((line) => `    ${line.trim()}\n`);
  scratch.write({ "rules.dqrule": `dataset t\n  file: t.csv\n  rule r\n${lines.join("")}` });
  const rule = findRule(loadProject(scratch.root), "t.r");
  if (rule.problems[0]) throw new Error(rule.problems[0].message);
  return rule;
}

export function number(value: number | string | null, unit: Measurement["unit"] = "number"): Measurement {
  return { value: value === null ? null : String(value), unit, failed: null, tested: null, unknown: null };
}

export function failing(failed: number, tested: number | null, unknown: number | null = null): Measurement {
  return { value: String(failed), unit: "failed rows", failed, tested, unknown };
}

/** Samples on the days just before a date, oldest first. A null is a day with none. */
export function daysBefore(date: string, values: readonly (number | string | null)[]): Sample[] {
  return values.flatMap((value, index) =>
    value === null ? [] : { period: Period.of(date).plus(index - values.length), value: String(value) },
  );
}

export function judged(
  settings: string,
  measurement: Measurement,
  samples: readonly Sample[] = [],
  date = "2026-03-01",
) {
  return judge(ruleWith(settings), measurement, Period.of(date), samples);
}

export function noon(date: string): number {
  return Date.parse(`${date}T12:00:00Z`);
}

/** A CSV file with a `day` and an `amount` of 1, and as many rows on each day as given. */
export function csvOfDays(counts: Record<string, number>): string {
  return `day,amount\n${Object.entries(counts)
    .map(([day, count]) => `${day},1\n`.repeat(count))
    .join("")}`;
}

export function chartOfRule(project: TestProject, id: string) {
  const model = loadProject(project.root);
  return new Workspace({ root: project.root }).history(model).chart(findRule(model, id), { days: Infinity });
}

/** A rule's recorded values by date. */
export async function recorded(project: TestProject, id: string) {
  return Object.fromEntries((await chartOfRule(project, id)).points.map(({ date, value }) => [date, value]));
}

export function filesUnder(folder: string): string[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

/** A project's history as the product reads it. */
export function historyOf({ root }: TestProject, folder?: string) {
  return new ProjectHistory(loadProject(root), root, openHistoryStore(root, folder));
}
