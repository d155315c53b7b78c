import { didYouMean } from "../../base/text/names";
import { EngineError, type NamedValue } from "../engine";
import { quoteText } from "./text";

/** None of these reaches a file, the network or a guard. */
const ALLOWED = [
  "threads",
  "memory_limit",
  "max_memory",
  "max_temp_directory_size",
  "preserve_insertion_order",
  "default_order",
  "default_null_order",
  "integer_division",
  "ieee_floating_point_ops",
  "error_on_division_by_zero",
  "scalar_subquery_error_on_multiple_rows",
  "disabled_optimizers",
  "prefer_range_joins",
  "merge_join_threshold",
  "nested_loop_join_threshold",
  "asof_loop_join_threshold",
  "perfect_ht_threshold",
  "ordered_aggregate_threshold",
];
const MOST_THREADS = 256;

/** The statement for one of a rule's settings. It changes the whole instance, so that must be the query's own. */
export function settingStatement({ name, value }: NamedValue): string {
  const setting = name.toLowerCase();
  if (!ALLOWED.includes(setting)) {
    const hint = didYouMean(setting, ALLOWED) || ` It can set ${ALLOWED.join(", ")}.`;
    throw new EngineError("refused", `A rule cannot set ${name} on DuckDB.${hint}`);
  }
  if (setting === "threads" && !(Number(value) <= MOST_THREADS)) {
    throw new EngineError("refused", `threads must be a number up to ${MOST_THREADS}.`);
  }
  return `SET GLOBAL ${setting} = ${quoteText(value)}`;
}
