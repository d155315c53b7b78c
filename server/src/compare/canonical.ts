import { isNumeric, isTemporal, type TypeKind } from "../language/sql/catalog";
import { UTC } from "../base/time/zones";
import { exactNumber, floatNumber, plainDecimal } from "./numbers";
import type { ColumnPair, Side, SideColumn } from "./plan";
import { timeOfDay, timeWriter } from "./times";

/** Writes a cell so that it is the same text as the other side's exactly when their values are equal. */
export type Canonical = (cell: string) => string;

const asItIs: Canonical = (cell) => cell;
const asBit: Canonical = (cell) => (cell === "true" ? "1" : cell === "false" ? "0" : cell);

export function canonicalFor(pair: ColumnPair, side: Side): Canonical {
  const write = byValue(pair, side);
  return pair.sides[side].isPadded ? (cell) => write(cell.replace(/(?<! ) +$/, "")) : write;
}

/** Whether `tolerance` applies to it. A column with no declared type may hold numbers too. */
export function holdsNumbers({ sides }: ColumnPair): boolean {
  return sides.some(({ kind }) => isNumeric(kind)) || sides.every(({ kind }) => kind === "other");
}

function byValue({ sides }: ColumnPair, side: Side): Canonical {
  const { kind, timezone } = sides[side];
  const either = (test: (kind: TypeKind) => boolean): boolean => sides.some((column) => test(column.kind));
  if (either(isTemporal)) {
    const zone = sharedZone(sides);
    // A date is a day of the calendar anywhere, so beside one no wall clock is moved.
    return timeWriter(either((one) => one === "date") ? zone : timezone, zone);
  }
  if (either((one) => one === "time")) return timeOfDay;
  if (kind === "boolean") return either((one) => one === "text") ? asItIs : asBit;
  if (kind === "float") return floatNumber;
  if (isNumeric(kind)) return exactNumber;
  if (!either(isNumeric)) return asItIs;
  // With no declared type, a cell may be text, or a float that its engine wrote as 1e+21.
  return kind === "other" ? (cell) => (/e[+-]/.test(cell) ? exactNumber(cell) : plainDecimal(cell)) : plainDecimal;
}

/** The zone that spares the most cells a conversion. */
function sharedZone(sides: readonly SideColumn[]): string {
  const anchor = sides.find(({ kind }) => kind === "date") ?? sides.find(({ kind }) => kind !== "timestamptz");
  return anchor?.timezone ?? UTC;
}
