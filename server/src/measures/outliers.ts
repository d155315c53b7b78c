import type { Row } from "../engines/engine";
import { mapped } from "../base/text/mapped";
import { counted, someOf } from "../base/text/prose";
import type { MeasureContext, MeasureKind, MeasureOf } from "./kind";
import { spoiltColumns } from "./outliers-columns";
import { OutliersSql } from "./outliers-sql";

const NAMED_GROUPS = 5;
const NAMED_COLUMNS = 10;
const LABEL_LENGTH = 40;

export const outliers: MeasureKind<MeasureOf<"outliers">> = {
  statements(measure, rows) {
    const sql = new OutliersSql(measure, rows);
    return [
      { purpose: "value", query: sql.counts() },
      { purpose: "failed rows", query: sql.failedRows() },
    ];
  },

  async measure(measure, context) {
    const sql = new OutliersSql(measure, context.rows);
    const isEvery = measure.columns === "*";
    const [{ tested, failed, flat }, spoilt] = await Promise.all([
      count(sql, context),
      isEvery ? spoiltColumns(measure, context) : [],
    ]);
    const names = sql.columns.map(({ name }) => name);
    const notes = isEvery ? [`looked in ${someOf(names, NAMED_COLUMNS)}`] : [];
    const doubts = [
      ...(flat.length > 0 ? [`the IQR is 0, so outliers cannot be told, in ${someOf(flat, NAMED_COLUMNS)}`] : []),
      ...(spoilt.length > 0 ? [`left out, for text among the numbers: ${someOf(spoilt, NAMED_COLUMNS)}`] : []),
    ];
    return { value: String(failed), unit: "failed rows", failed, tested, unknown: null, notes, doubts };
  },

  failedRows(measure, { rows, queries }, limit) {
    const query = new OutliersSql(measure, rows).failedRows();
    return queries.stream(limit === undefined ? query : mapped`${query}\nLIMIT ${String(limit)}`, rows);
  },
};

/** `flat` has the places where the IQR is 0 among values that differ. */
async function count(
  sql: OutliersSql,
  { rows, queries, disclosure }: MeasureContext,
): Promise<{ tested: number; failed: number; flat: string[] }> {
  const namesGroups = disclosure === "cells";
  const columns = sql.columns.map(({ name }) => ({ name, flatGroups: 0, labels: [] as string[] }));
  let [tested, failed] = [0, 0];
  for await (const batch of queries.stream(sql.counts(namesGroups), rows)) {
    for (const [size, outlying, ...rest] of batch.rows) {
      tested += Number(size);
      failed += Number(outlying);
      for (const column of columns.filter((_, at) => rest[at] === "1")) {
        column.flatGroups++;
        column.labels = [...column.labels, labelOf(rest.slice(columns.length))].sort().slice(0, NAMED_GROUPS);
      }
    }
  }
  const by = tuple(sql.groups.map(({ name }) => name));
  const flat = columns
    .filter(({ flatGroups }) => flatGroups > 0)
    .map(({ name, flatGroups, labels }) => {
      if (sql.groups.length === 0) return name;
      return namesGroups
        ? `${name} where ${by} is ${someOf(labels, NAMED_GROUPS, flatGroups)}`
        : `${name} for ${counted(flatGroups, "group")} of ${by}`;
    });
  return { tested, failed, flat };
}

function labelOf(values: Row): string {
  return tuple(values.map((value) => (value === null ? "NULL" : `'${value.slice(0, LABEL_LENGTH)}'`)));
}

function tuple(parts: readonly string[]): string {
  return parts.length === 1 ? parts[0]! : `(${parts.join(", ")})`;
}
