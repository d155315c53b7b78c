// Great Expectations, with one suite.
import { join } from "node:path";
import { TestProject } from "../../test/support/project";
import { python } from "../support/hosts";
import { execute } from "../support/measure";
import type { Contender, Findings } from "./contender";
import type { Rule } from "./rules";

const AGGREGATES = { avg: "Mean", sum: "Sum", min: "Min", max: "Max" };

function expectationFor(rule: Rule): [type: string, settings: object] {
  const { column } = rule;
  const bounds = "min" in rule ? { min_value: rule.min, max_value: rule.max } : {};
  switch (rule.kind) {
    case "present":
      return ["ExpectColumnValuesToNotBeNull", { column }];
    case "range":
      return ["ExpectColumnValuesToBeBetween", { column, ...bounds }];
    case "among":
      return ["ExpectColumnValuesToBeInSet", { column, value_set: rule.values }];
    case "length":
      return ["ExpectColumnValueLengthsToBeBetween", { column, ...bounds }];
    case "pattern":
      return ["ExpectColumnValuesToMatchRegex", { column, regex: rule.pattern }];
    case "ordered": {
      const pair = {
        column_A: rule.atMost,
        column_B: column,
        or_equal: true,
        ignore_row_if: "either_value_is_missing",
      };
      return ["ExpectColumnPairValuesAToBeGreaterThanB", pair];
    }
    case "aggregate":
      if (rule.of === "count") return ["ExpectTableRowCountToBeBetween", bounds];
      return [`ExpectColumn${AGGREGATES[rule.of]}ToBeBetween`, { column, ...bounds }];
  }
}

export const gx: Contender = {
  name: "Great Expectations",
  prepare({ place, table, rules }) {
    const expectations = Object.fromEntries(rules.map((rule) => [rule.name, expectationFor(rule)]));
    const { root } = new TestProject({ "suite.json": JSON.stringify({ ...place, table, expectations }) });
    const env = { GX_ANALYTICS_ENABLED: "false", PGPASSWORD: "url" in place ? place.password : undefined };
    const command = [python("gx"), join(__dirname, "run_gx.py")] as const;
    return () => JSON.parse(execute(command, { cwd: root, env })) as Findings;
  },
};
