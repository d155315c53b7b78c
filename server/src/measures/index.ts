import type { Measure } from "../model/types";
import { age } from "./age";
import { failedRows } from "./failed-rows";
import type { MeasureKind, MeasureOf } from "./kind";
import { match } from "./match";
import { metric } from "./metric";
import { outliers } from "./outliers";
import { predicate } from "./predicate";
import { python } from "./python";

const KINDS: { readonly [Kind in Measure["kind"]]: MeasureKind<MeasureOf<Kind>> } = {
  predicate,
  failed_rows: failedRows,
  metric,
  age,
  match,
  outliers,
  python,
};

export function kindOf(measure: Measure): MeasureKind<Measure> {
  return KINDS[measure.kind];
}
