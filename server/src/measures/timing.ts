import { standsAlone, statementTokens } from "../language/model/sql";
import type { Dataset, Probe, Project, Rule, Sql } from "../language/model/types";
import { hasDateVariable } from "../language/sql/variables";
import { isDated as hasDatedPath } from "../catalog/specs";
import { fragmentOf } from "../compile/fragments";

/** The variables and macros whose value follows the data date. On a past date, "now" is the end of that day. */
const DATED_WORDS = ["${date}", "${after_now}", "${is_recent}"];

/** Whether each data date has rows of its own, which are still there to be measured later. */
export function isPartitioned(dataset: Dataset): boolean {
  return hasDatedPath(dataset) || hasDatedPartition(dataset);
}

/** Whether a rule judges the rows of one day, so that late rows for that day can change its outcome. */
export function isPerPeriod(rule: Rule, project: Project): boolean {
  const { dataset, scope, measure } = rule;
  const hasOwnRows = hasDatedPath(dataset) || (scope !== "table" && hasDatedPartition(dataset));
  if (measure?.kind === "match") return hasOwnRows && matchedByDay(rule, project) !== undefined;
  return hasOwnRows && measure?.kind !== "age" && dependsOnDate(rule, project);
}

/** The other side of a `match`, if each of the rule's days meets the same day there. */
export function matchedByDay({ dataset, measure }: Rule, project: Project): Dataset | undefined {
  const other = measure?.kind === "match" ? project.datasetNamed(measure.other.text) : undefined;
  const isInStep = other && hasDatedRows(other, undefined) && (other.date === "today" || other.date === dataset.date);
  return isInStep ? other : undefined;
}

/** Whether measuring for another data date could give another value at the same moment. */
export function dependsOnDate(subject: Rule | Probe, project: Project): boolean {
  const { dataset } = subject;
  if (!("measure" in subject)) return hasDatedRows(dataset, undefined);
  const { measure } = subject;
  if (measure?.kind === "age" || hasDatedPath(dataset)) return true;
  if (measure?.kind === "match") {
    const other = project.datasetNamed(measure.other.text);
    if (other && hasDatedRows(other, undefined)) return true;
  }
  const sql = measure?.kind === "metric" ? measure.metric : measure?.kind === "failed_rows" ? measure.query : undefined;
  if (readsDate(sql ?? (measure?.kind === "predicate" ? measure.predicate : undefined), dataset)) return true;
  const words = sql ? fragmentOf(sql, dataset.dialect).words : [];
  // A query that names the table itself reaches all of it, whatever the partition.
  const isQuery =
    measure?.kind === "failed_rows" || standsAlone(statementTokens(sql?.source.text ?? "", dataset.dialect));
  return (!isQuery || words.includes("${tableName}")) && hasDatedRows(dataset, subject);
}

function hasDatedRows(dataset: Dataset, rule: Rule | undefined): boolean {
  return (
    hasDatedPath(dataset) ||
    (rule?.scope !== "table" && hasDatedPartition(dataset)) ||
    readsDate(dataset.where, dataset) ||
    readsDate(rule?.where, dataset)
  );
}

function hasDatedPartition(dataset: Dataset): boolean {
  const { partition } = dataset;
  return partition?.kind === "column" || readsDate(partition?.predicate, dataset);
}

function readsDate(sql: Sql | undefined, { dialect }: Dataset): boolean {
  if (!sql) return false;
  return fragmentOf(sql, dialect).words.some((word) => DATED_WORDS.includes(word) || hasDateVariable(word));
}
