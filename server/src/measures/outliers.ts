import type { Row } from "../engines/engine";
import { mapped } from "../text/mapped";
import { someOf } from "../text/prose";
import type { MeasureKind, MeasureOf } from "./kind";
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

  async measure(measure, { rows, queries }) {
    const sql = new OutliersSql(measure, rows);
    const flat = sql.columns.map(({ name }) => ({ name, count: 0, groups: [] as string[] }));
    let [tested, failed] = [0, 0];
    for await (const batch of queries.stream(sql.counts(), rows)) {
      for (const [size, outlying, ...rest] of batch.rows) {
        tested += Number(size);
        failed += Number(outlying);
        for (const column of flat.filter((_, at) => rest[at] === "1")) {
          column.count++;
          column.groups = [...column.groups, labelOf(rest.slice(flat.length))].sort().slice(0, NAMED_GROUPS);
        }
      }
    }
    const by = sql.groups.map(({ name }) => name);
    const places = flat
      .filter(({ count }) => count > 0)
      .map(({ name, count, groups }) =>
        by.length === 0 ? name : `${name} where ${tuple(by)} is ${someOf(groups, NAMED_GROUPS, count)}`,
      );
    const notes = [
      // A column that a stray word has turned into text drops out of `*`, and that must be seen.
      ...(measure.columns === "*"
        ? [
            `looked in ${someOf(
              flat.map(({ name }) => name),
              NAMED_COLUMNS,
            )}`,
          ]
        : []),
      ...(places.length > 0 ? [`the IQR is 0, so there are no outliers, in ${someOf(places, NAMED_COLUMNS)}`] : []),
    ];
    return { value: String(failed), unit: "failed rows", failed, tested, unknown: null, notes };
  },

  failedRows(measure, { rows, queries }, limit) {
    const query = new OutliersSql(measure, rows).failedRows();
    return queries.stream(limit === undefined ? query : mapped`${query}\nLIMIT ${String(limit)}`, rows);
  },
};

function labelOf(values: Row): string {
  return tuple(values.map((value) => (value === null ? "NULL" : `'${value.slice(0, LABEL_LENGTH)}'`)));
}

function tuple(parts: readonly string[]): string {
  return parts.length === 1 ? parts[0]! : `(${parts.join(", ")})`;
}
