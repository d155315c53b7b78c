import { isNumeric, type Table } from "../language/sql/catalog";
import { dataColumns } from "./names";

export const RECORD_COUNT = "records:COUNT_RECORDS";
export const FOLDER_METRICS = ["basic:COUNT_FILES", "basic:SIZE"] as const;
export const STATISTICS = ["MIN", "MAX", "AVG", "SUM", "STDDEV", "COUNT_NULL", "COUNT_DISTINCT"] as const;
export type Statistic = (typeof STATISTICS)[number];

const NEED_NUMBERS: readonly Statistic[] = ["AVG", "SUM", "STDDEV"];

/** The metrics that a dataset has with no probe, less those that make no sense for a column's type. */
export function builtInMetricNames(table: Table, isFolder: boolean): string[] {
  const ofColumns = dataColumns(table).flatMap(({ name, kind }) =>
    STATISTICS.filter((statistic) => isNumeric(kind) || !NEED_NUMBERS.includes(statistic)).map(
      (statistic) => `col_stats:${statistic}:${name}`,
    ),
  );
  return [RECORD_COUNT, ...(isFolder ? FOLDER_METRICS : []), ...ofColumns];
}
