import { escape } from "mysql2";
import type { NamedValue } from "../engine";

/** Planner and memory settings. */
export const ALLOWED_SETTINGS = new RegExp(
  `^(?:${String.raw`optimizer_\w+ \w+_buffer_size tmp_table_size tmp_memory_table_size max_heap_table_size big_tables
  join_cache_level join_buffer_space_limit eq_range_index_dive_limit range_optimizer_max_mem_size use_stat_tables
  in_predicate_conversion_threshold max_seeks_for_key max_sort_length max_join_size sql_big_selects group_concat_max_len
  div_precision_increment max_recursive_iterations cte_max_recursion_depth default_week_format lock_wait_timeout
  windowing_use_high_precision`.replace(/\s+/g, "|")})$`,
);

export const READ_ONLY = "SET SESSION TRANSACTION READ ONLY";

/**
 * Modes that change how SQL is read, the one whose warnings on each division by zero would crowd out those that matter,
 * and the combined modes that would turn them back on.
 */
const DROPPED_MODES = new Set(
  `ANSI_QUOTES NO_BACKSLASH_ESCAPES HIGH_NOT_PRECEDENCE EMPTY_STRING_IS_NULL PAD_CHAR_TO_FULL_LENGTH
  ERROR_FOR_DIVISION_BY_ZERO TRADITIONAL ANSI DB2 MAXDB MSSQL ORACLE POSTGRESQL`.split(/\s+/),
);

/** The most that a server can keep. */
const KEPT_WARNINGS = 65_535;

const LARGEST_32_BIT = "4294967295";

/** Overrides each server default that would change a result without a word. */
export function sessionStatement(version: string, sqlMode: string, timeoutMs: number): string {
  // Our own deadline comes first. The server's is for when this process is gone, and never lifts the account's.
  const seconds = Math.min(Math.ceil(timeoutMs / 1000) + 1, 2_000_000);
  const atMost = (name: string, limit: number): string => `if(@@${name} > 0, least(@@${name}, ${limit}), ${limit})`;
  const modes = sqlMode.split(",").filter((mode) => !DROPPED_MODES.has(mode));
  const settings = {
    sql_mode: escape(modes.join(",")),
    time_zone: "'+00:00'",
    // With it off, a pooled connection would keep reading its first snapshot.
    autocommit: 1,
    sql_select_limit: "18446744073709551615",
    sql_auto_is_null: 0,
    group_concat_max_len: 2 ** 30,
    sql_notes: 0,
    // The server gives up on a reader that pauses for longer than this.
    net_write_timeout: seconds,
    ...(version.includes("MariaDB")
      ? {
          max_statement_time: atMost("max_statement_time", seconds),
          // Past its limit, MariaDB ends a recursion early and gives the rows so far.
          max_recursive_iterations: LARGEST_32_BIT,
          default_regex_flags: "''",
          // Only an administrator may set this on MySQL.
          max_error_count: KEPT_WARNINGS,
        }
      : { max_execution_time: atMost("max_execution_time", seconds * 1000), cte_max_recursion_depth: LARGEST_32_BIT }),
  };
  const assignments = Object.entries(settings).map(([name, value]) => `SESSION ${name} = ${value}`);
  return `SET NAMES utf8mb4, ${assignments.join(", ")}`;
}

export function settingsStatement(settings: readonly NamedValue[]): string {
  const valueOf = (value: string): string => (/^(-?\d+(\.\d+)?|true|false)$/i.test(value) ? value : escape(value));
  return `SET ${settings.map(({ name, value }) => `SESSION ${name} = ${valueOf(value)}`).join(", ")}`;
}
