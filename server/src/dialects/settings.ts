import type { DialectName } from "../language/sql/tokens";

interface Setting {
  readonly name: string;
  readonly value: string;
}

/** The settings that can change a query's rows or values. The others that a rule may set change only its speed. */
const CHANGES_RESULTS: Record<DialectName, RegExp> = {
  sqlite: /^case_sensitive_like$/,
  duckdb: /^(default_order|default_null_order|integer_division|ieee_floating_point_ops|error_on_division_by_zero)$/,
  postgres: /\.|^default_text_search_config$/,
  mysql: /^(max_sort_length|group_concat_max_len|div_precision_increment|default_week_format)$|recursi|precision/,
  // A connector's properties have its catalog's name in front.
  trino: /\.|^legacy_/,
};

/** Where a bare table name is usually found, on the engines whose session can look in other schemas too. */
export const USUAL_SCHEMA: Partial<Record<DialectName, string>> = { postgres: "public", duckdb: "main" };

/** In the order of their names, so that two lists with the same effect are equal. */
export function resultSettings(settings: readonly Setting[], dialect: DialectName | undefined): Setting[] {
  const values = new Map(settings.map(({ name, value }) => [name.toLowerCase(), value]));
  return [...values]
    .filter(([name]) => dialect && CHANGES_RESULTS[dialect].test(name))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => ({ name, value }));
}
