import type { Report, RuleResult } from "../../server/src/run/report";
import type { TestDatabase } from "../support/engines";
import { TestProject } from "../support/project";

export function projectOn(database: TestDatabase, keys: Record<string, string> = {}): TestProject {
  return new TestProject({ "project.dqrule": database.connection("db", keys) });
}

/** A dataset block with a rule for each entry. A rule's settings are separated by line breaks. */
export function dataset(header: string, rules: Record<string, string>): string {
  const indented = (text: string, indent: string) => text.replaceAll("\n", `\n${indent}`);
  const blocks = Object.entries(rules).map(([name, body]) => `  rule ${name}\n    ${indented(body, "    ")}\n`);
  return `dataset ${indented(header, "  ")}\n${blocks.join("")}`;
}

export function outcomes(results: Record<string, RuleResult>): Record<string, string> {
  return Object.fromEntries(Object.entries(results).map(([id, { outcome }]) => [id, outcome]));
}

export function resultsIn(json: string): Record<string, RuleResult> {
  return Object.fromEntries((JSON.parse(json) as Report).results.map((result) => [result.id, result]));
}
