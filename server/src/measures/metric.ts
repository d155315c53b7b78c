import type { MeasureKind, MeasureOf } from "./kind";
import { numberStatement, readNumber } from "./numbers";

export const metric: MeasureKind<MeasureOf<"metric">> = {
  statements: (measure, rows) => [numberStatement("value", measure.metric, rows)],

  async measure(measure, context) {
    const statement = numberStatement("value", measure.metric, context.rows);
    const countsRows = "scan" in statement && /^count\s*\(\s*\*\s*\)$/i.test(statement.scan.aggregates[0]!.text);
    const value = await readNumber(statement, context);
    return { value, unit: countsRows ? "rows" : "number", failed: null, tested: null, unknown: null };
  },
};
