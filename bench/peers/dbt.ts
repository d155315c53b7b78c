// dbt with data tests. JSON is YAML.
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { TestProject } from "../../test/support/project";
import { python } from "../support/hosts";
import { execute } from "../support/measure";
import { addressOf, type Contender, type Place } from "./contender";
import type { Rule } from "./rules";
import { aggregateOf, failsWhere } from "./sql";

// dbt has no range or expression test of its own, and dbt_utils, which has them, is not on PyPI.
const GENERIC_TESTS = `
{% test no_rows(model, column_name, condition) %} select 1 from {{ model }} where {{ condition }} {% endtest %}
{% test within(model, column_name, value, low, high) %}
  select 1 from {{ model }} having {{ value }} not between {{ low }} and {{ high }}
{% endtest %}`;

function testFor(rule: Rule, { engine }: Place): object {
  const { name } = rule;
  switch (rule.kind) {
    case "present":
      return { not_null: { name } };
    case "among":
      // By default it counts the bad values, not their rows.
      return {
        accepted_values: {
          name,
          arguments: { values: rule.values },
          config: { fail_calc: "coalesce(sum(n_records), 0)" },
        },
      };
    case "aggregate":
      return { within: { name, arguments: { value: aggregateOf(rule), low: rule.min, high: rule.max } } };
    default:
      return { no_rows: { name, arguments: { condition: failsWhere(rule, engine) } } };
  }
}

interface RunResults {
  readonly results: readonly { unique_id: string; status: string; failures: number | null }[];
}

export const dbt: Contender = {
  name: "dbt",
  prepare({ place, table, rules }) {
    const columns = [...new Set(rules.map(({ column }) => column))].map((name) => ({
      name,
      data_tests: rules.filter(({ column }) => column === name).map((rule) => testFor(rule, place)),
    }));
    const output = "url" in place ? { type: "postgres", ...addressOf(place), schema: "public" } : { type: "duckdb" };
    const threads = Math.max(4, availableParallelism());
    const project = new TestProject({
      "dbt_project.yml": JSON.stringify({
        name: "bench",
        profile: "bench",
        flags: { send_anonymous_usage_stats: false },
      }),
      "profiles.yml": JSON.stringify({ bench: { target: "db", outputs: { db: { ...output, threads } } } }),
      "tests/generic/tests.sql": GENERIC_TESTS,
    });
    if (place.engine === "csv") {
      // Loading it once is far quicker than a source, which each test would parse again.
      project.write({
        [`models/${table}.sql`]: `{{ config(materialized='table') }} select * from '${place.path}'`,
        "models/schema.yml": JSON.stringify({ models: [{ name: table, columns }] }),
      });
    } else {
      const config = "path" in place ? { meta: { external_location: place.path } } : {};
      const sources = [{ name: "public", tables: [{ name: table, config, columns }] }];
      project.write({ "models/schema.yml": JSON.stringify({ sources }) });
    }
    const program = [python("dbt"), "-c", "from dbt.cli.main import cli; cli()"] as const;
    const launch = { cwd: project.root, env: { DO_NOT_TRACK: "1" } };
    // Later runs start from the saved parse, as they do on a developer's machine.
    execute([...program, "parse"], launch);
    return () => {
      execute([...program, place.engine === "csv" ? "build" : "test"], { ...launch, statuses: [0, 1] });
      const { results } = JSON.parse(readFileSync(project.path("target/run_results.json"), "utf8")) as RunResults;
      const findings = rules.map(({ name, kind }) => {
        const { status, failures } = results.find(({ unique_id }) => unique_id.split(".")[2] === name)!;
        return [name, status === "error" ? NaN : kind === "aggregate" ? status === "pass" : failures!] as const;
      });
      return Object.fromEntries(findings);
    };
  },
};
