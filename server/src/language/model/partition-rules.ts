// Built-in templates that test the partition column itself, whose bad values are in no day that is checked.
import type { Rule } from "./types";

type Tested = Pick<Rule, "uses" | "column" | "dataset">;

/** Whether the rule looks for dates that no day's rows can hold, and so must see the whole table as it is now. */
export function seeksOtherDays(rule: Tested): boolean {
  return testsPartitionWith(rule, ["not_in_future", "no_placeholder_dates"]);
}

export function seeksUndatedRows(rule: Tested): boolean {
  return testsPartitionWith(rule, ["not_null", "not_blank", "null_count"]);
}

function testsPartitionWith({ uses: [use], column, dataset: { partition } }: Tested, names: string[]): boolean {
  if (partition?.kind !== "column" || !use?.template.builtIn) return false;
  return names.includes(use.template.name) && column?.text.toLowerCase() === partition.column.text.toLowerCase();
}
