import type { Measure } from "../model/types";
import { UserError } from "../text/location";
import { age } from "./age";
import { failedRows } from "./failed-rows";
import type { MeasureKind, MeasureOf } from "./kind";
import { metric } from "./metric";
import { predicate } from "./predicate";
import { python } from "./python";

const KINDS: { readonly [Kind in Measure["kind"]]?: MeasureKind<MeasureOf<Kind>> } = {
  predicate,
  failed_rows: failedRows,
  metric,
  age,
  python,
};

export function kindOf(measure: Measure): MeasureKind<Measure> {
  const kind = KINDS[measure.kind];
  if (!kind) throw new UserError(`"${measure.kind}" cannot run yet.`);
  return kind;
}
