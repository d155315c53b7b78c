import { escapeLiteral } from "pg";
import type { NamedValue, ServerSpec } from "../engine";
import { searchPath } from "./search-path";

/** Planner and memory settings, and an application's own. */
export const ALLOWED_SETTINGS = new RegExp(
  `^(?:${String.raw`enable_\w+ \w+_cost work_mem hash_mem_multiplier temp_buffers temp_file_limit effective_cache_size
  effective_io_concurrency max_parallel_workers\w* min_parallel_\w+ parallel_leader_participation jit geqo\w*
  \w+_collapse_limit constraint_exclusion plan_cache_mode recursive_worktable_factor lock_timeout application_name
  default_text_search_config (?:app|pg_trgm)\.\w+`.replace(/\s+/g, "|")})$`,
);

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/**
 * One statement that sets everything for the current transaction alone. Nothing rests on the session, so a pooler such
 * as PgBouncer can hand each transaction to another backend.
 */
export function settingsStatement(spec: ServerSpec, settings: readonly NamedValue[]): string {
  const fixed = {
    standard_conforming_strings: "on",
    TimeZone: "UTC",
    DateStyle: "ISO",
    IntervalStyle: "postgres",
    bytea_output: "hex",
    extra_float_digits: "3",
  };
  const all = [...settings, ...Object.entries(fixed).map(([name, value]) => ({ name, value }))];
  const calls = all.map(({ name, value }) => setLocal(name, escapeLiteral(value)));
  calls.push(setLocal("statement_timeout", timeLimit(spec.timeoutMs)));
  if (spec.schema) calls.push(setLocal("search_path", searchPath(spec.schema)));
  // Has the server notice a client that was killed. It is new in version 14, and not on every system.
  const canWatch = "current_setting('server_version_num')::int >= 140000 AND version() LIKE '%linux%'";
  calls.push(`CASE WHEN ${canWatch} THEN ${setLocal("client_connection_check_interval", "'250'")} END`);
  return `SELECT ${calls.join(", ")}`;
}

/** Our own deadline comes first. This one is for when this process is gone, and never lifts the account's. */
function timeLimit(timeoutMs: number): string {
  const accounts = "extract(epoch FROM pg_catalog.current_setting('statement_timeout')::interval) * 1000";
  return `least(nullif(${accounts}, 0), ${Math.min(Math.ceil(timeoutMs) + 1000, LONGEST_TIMEOUT_MS)})::bigint::text`;
}

function setLocal(name: string, valueSql: string): string {
  return `pg_catalog.set_config(${escapeLiteral(name)}, ${valueSql}, true)`;
}
