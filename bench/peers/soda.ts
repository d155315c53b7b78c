// Soda Core, with a data contract. JSON is YAML.
import { join } from "node:path";
import { TestProject } from "../../test/support/project";
import { python } from "../support/hosts";
import { execute } from "../support/measure";
import { addressOf, type Contender, type Findings, type Place } from "./contender";
import type { Rule } from "./rules";
import { failsWhere } from "./sql";

function checkFor(rule: Rule, { engine }: Place): [type: string, settings: object] {
  switch (rule.kind) {
    case "present":
      return ["missing", {}];
    case "among":
      return ["invalid", { valid_values: rule.values }];
    case "length":
      return ["invalid", { valid_min_length: rule.min, valid_max_length: rule.max }];
    case "pattern":
      return ["invalid", { valid_format: { name: rule.name, regex: rule.pattern } }];
    case "range":
      // Its bounds take only numbers.
      if (typeof rule.min === "number") return ["invalid", { valid_min: rule.min, valid_max: rule.max }];
      return ["failed_rows", { expression: failsWhere(rule, engine) }];
    case "ordered":
      return ["failed_rows", { expression: failsWhere(rule, engine) }];
    case "aggregate": {
      const threshold = { must_be_between: { greater_than_or_equal: rule.min, less_than_or_equal: rule.max } };
      return rule.of === "count" ? ["row_count", { threshold }] : ["aggregate", { function: rule.of, threshold }];
    }
  }
}

export const soda: Contender = {
  name: "Soda Core",
  prepare({ place, table, rules }) {
    const [checks, columns] = [[] as object[], new Map<string, object[]>()];
    for (const rule of rules) {
      const [type, settings] = checkFor(rule, place);
      const check = { [type]: { name: rule.name, qualifier: rule.name, ...settings } };
      if (type === "failed_rows" || type === "row_count") checks.push(check);
      else columns.set(rule.column, [...(columns.get(rule.column) ?? []), check]);
    }
    const [type, connection, schema] =
      "url" in place
        ? ["postgres", addressOf(place), `${addressOf(place).database}/public`]
        : ["duckdb", { database: place.path }, "main"];
    const contract = {
      dataset: `db/${schema}/${table}`,
      checks,
      columns: [...columns].map(([name, checks]) => ({ name, checks })),
    };
    const { root } = new TestProject({
      "source.yml": JSON.stringify({ name: "db", type, connection }),
      "contract.yml": JSON.stringify(contract),
    });
    const command = [python("soda"), join(__dirname, "run_soda.py")] as const;
    return () => JSON.parse(execute(command, { cwd: root, env: { SODA_CORE_TELEMETRY_ENABLED: "false" } })) as Findings;
  },
};
