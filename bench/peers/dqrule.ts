// The built command line, with built-in templates and default settings: history is recorded.
import { linkSync } from "node:fs";
import type { Report } from "../../server/src/run/report";
import { CLI, TestProject } from "../../test/support/project";
import { type Command, execute } from "../support/measure";
import type { Contender, Findings, Workload } from "./contender";
import type { Bound, Rule } from "./rules";
import { quotedList } from "./sql";

export const RUN: Command = [process.execPath, CLI, "run", "--format", "json"];
/** Some rules fail, which is exit code 1. */
export const RAN = [0, 1];

function call(rule: Rule): string {
  const { column } = rule;
  const literal = (bound: Bound): string => (typeof bound === "number" ? String(bound) : `'${bound}'`);
  switch (rule.kind) {
    case "present":
      return `not_null(${column})`;
    case "range":
      return `in_range(${column}, ${literal(rule.min)}${rule.max === undefined ? "" : `, ${literal(rule.max)}`})`;
    case "among":
      return `accepted_values(${column}, [${quotedList(rule.values)}])`;
    case "length":
      return `length_between(${column}, ${rule.min}, ${rule.max})`;
    case "pattern":
      return `matches(${column}, '${rule.pattern}')`;
    case "ordered":
      return `at_most(${column}, ${rule.atMost})`;
    case "aggregate":
      return `${rule.of === "count" ? "row_count" : `${rule.of}(${column})`}\n    fail: outside ${rule.min}..${rule.max}`;
  }
}

export const ruleBlocks = (rules: readonly Rule[]): string =>
  rules.map((rule) => `  rule ${rule.name}\n    use: ${call(rule)}\n`).join("");

export function projectFor({ place, table, rules }: Workload): TestProject {
  const project = new TestProject();
  if (place.engine === "csv" || place.engine === "parquet") {
    const file = `${table}.${place.engine}`;
    linkSync(place.path, project.path(file));
    return project.write({ "rules.dqrule": `dataset ${table}\n  file: ${file}\n${ruleBlocks(rules)}` });
  }
  const address = "url" in place ? `url: ${place.url}` : `path: ${place.path}`;
  const password = "url" in place ? place.password : undefined;
  return project.write({
    "project.dqrule": `connection db\n  type: ${place.engine}\n  ${address}\n${password ? "  password: ${env:PASSWORD}\n" : ""}`,
    "rules.dqrule": `dataset ${table}\n${ruleBlocks(rules)}`,
    ...(password && { ".env": `PASSWORD=${password}\n` }),
  });
}

export function findingsIn(results: Report["results"]): Findings {
  return Object.fromEntries(results.map(({ id, value }) => [id.split(".")[1], Number(value ?? NaN)]));
}

export const dqrule: Contender = {
  name: "dqrule",
  prepare(workload) {
    const { root } = projectFor(workload);
    return () => findingsIn((JSON.parse(execute(RUN, { cwd: root, statuses: RAN })) as Report).results);
  },
};
