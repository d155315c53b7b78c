import { isSymbol, isWord, unquote, type DialectName, type Token } from "../../language/sql/tokens";
import { refuse } from "./refuse";

const WRITES = "can write or lock";
const FILES = "reaches the server's files";
const NETWORK = "reaches another server";
const CONTROLS = "changes the state of the engine";
const RUNS_TEXT = "runs SQL that cannot be checked";

/** What a read-only transaction still lets through, or refuses in unclear words. `*` is any run of characters. */
const REFUSED: Record<DialectName, Record<string, string>> = {
  postgres: {
    [WRITES]: `nextval setval lo_creat lo_create lo_from_bytea lo_put lo_unlink lo_truncate lo_truncate64 lo_open lowrite
      pg_advisory_* pg_try_advisory_* pg_notify brin_summarize_* brin_desummarize_range gin_clean_pending_list
      pg_truncate_visibility_map heap_force_* pg_import_system_collations pg_restore_*_stats pg_clear_*_stats pg_nextoid`,
    [FILES]: `lo_import lo_export pg_read_file* pg_read_binary_file pg_stat_file pg_ls_* pg_logdir_ls pg_file_read
      pg_file_write pg_file_rename pg_file_unlink pg_file_sync pg_show_all_file_settings`,
    [NETWORK]: `dblink dblink_* http http_get http_post http_put http_patch http_delete http_head query_export_to_s3
      table_import_from_s3`,
    [CONTROLS]: `set_config pg_terminate_backend pg_cancel_backend pg_reload_conf pg_rotate_logfile* pg_switch_wal
      pg_create_* pg_drop_replication_slot pg_copy_*_slot pg_replication_slot_advance pg_sync_replication_slots
      pg_replication_origin_* pg_logical_* pg_stat_reset* pg_stat_statements_reset pg_backup_* pg_start_backup
      pg_stop_backup pg_promote pg_wal_replay_* pg_log_* autoprewarm_*`,
    [RUNS_TEXT]: `query_to_xml* cursor_to_xml* ts_stat ts_rewrite crosstab crosstab2 crosstab3 crosstab4 connectby
      xpath_table pg_background_*`,
  },
  mysql: {
    [WRITES]: "nextval setval get_lock release_lock release_all_locks service_get_*_locks",
    [FILES]: "load_file sys_exec sys_eval",
    [NETWORK]: "spider_*",
    [CONTROLS]: `sys_set group_replication_* asynchronous_connection_failover_* keyring_key_* audit_log_*
      version_tokens_* set_firewall_mode`,
  },
  duckdb: {
    [WRITES]: "nextval setval checkpoint force_checkpoint dbgen dsdgen write_log truncate_duckdb_logs",
    [FILES]: "getenv duckdb_secrets load_aws_credentials sqlite_scan sqlite_attach sqlite_query",
    [NETWORK]: "postgres_scan* postgres_attach postgres_query postgres_execute mysql_query mysql_execute start_ui*",
    [CONTROLS]: "enable_* disable_*",
    [RUNS_TEXT]: "query json_execute_serialized_sql",
  },
  sqlite: { [WRITES]: "pragma_optimize", [FILES]: "load_extension readfile writefile", [CONTROLS]: "fts3_tokenizer" },
  trino: {},
};

const PATTERNS = new Map(
  Object.entries(REFUSED).map(([dialect, groups]) => [
    dialect,
    Object.entries(groups).map(([reason, names]) => ({
      reason,
      pattern: new RegExp(`^(?:${names.replaceAll("*", ".*").replace(/\s+/g, "|")})$`, "i"),
    })),
  ]),
);

/** A connector's own table functions hand their text to the database behind it, which may write. */
const TRINO_AFTER_TABLE = ["sequence", "exclude_columns", "select", "values", "with"];

export function checkFunctions(tokens: readonly Token[], dialect: DialectName): void {
  tokens.forEach((token, at) => {
    if (dialect === "trino" && isWord(token, "table") && isSymbol(tokens[at + 1], "("))
      checkTableFunction(tokens, at + 2);
    if (token.kind !== "word" && token.kind !== "quoted") return;
    if (dialect === "postgres" && isWord(token, "uescape") && tokens[at - 1]?.kind === "quoted") {
      refuse(token, "Write this name without UESCAPE.");
    }
    const isEscaped = token.kind === "quoted" && isSymbol(tokens[at - 1], "&") && isWord(tokens[at - 2], "u");
    const before = tokens[at - (isEscaped ? 3 : 1)];
    const name = isEscaped ? decodeEscapes(unquote(token)) : unquote(token);
    // After these words, a name and a parenthesis are an alias and its columns.
    const isCall =
      isSymbol(tokens[at + 1], "(") && (!isWord(before, "as", "with", "recursive") || isSymbol(tokens[at - 2], "."));
    // PostgreSQL also calls `f(x)` when given `(x).f`. Names with no underscore are likelier columns, and cannot work so.
    const isField = dialect === "postgres" && isSymbol(before, ".") && name.includes("_");
    if (!isCall && !isField) return;
    const found = PATTERNS.get(dialect)!.find(({ pattern }) => pattern.test(name));
    if (found) refuse(token, `A rule only reads its source, and ${name} ${found.reason}.`);
  });
}

function checkTableFunction(tokens: readonly Token[], start: number): void {
  let at = start;
  while (isSymbol(tokens[at + 1], ".")) at += 2;
  const name = tokens[at];
  if (!name || name.kind === "symbol" || !isSymbol(tokens[at + 1], "(")) return;
  if (!TRINO_AFTER_TABLE.includes(unquote(name).toLowerCase())) {
    refuse(name, `A rule only reads its source, and the table function ${unquote(name)} ${RUNS_TEXT}.`);
  }
}

/** The name that `U&"d\0061ta"` spells, as far as ASCII goes. */
function decodeEscapes(name: string): string {
  return name.replace(/\\(?:\+00)?00([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}
