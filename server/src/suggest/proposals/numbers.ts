import { counted, grouped } from "../../base/text/prose";
import type { ColumnFacts } from "../profile";
import { about, isNamed, mostFit, type Proposal } from "../proposal";
import { IDENTIFIER } from "./keys";
import { closedSet, setEvidence } from "./text";

const VALUES_FOR_BOUNDS = 100;
const SIGNED =
  "temp|temperature|celsius|balance|delta|change|diff|profit|margin|offset|growth|altitude|elevation|delay";
const SCALES: readonly { named: string; min: number; max: number }[] = [
  { named: "lat|latitude", min: -90, max: 90 },
  { named: "lon|lng|longitude", min: -180, max: 180 },
  { named: "probability|ratio|share|rate|score|confidence", min: 0, max: 1 },
  { named: "percent|percentage|pct", min: 0, max: 100 },
  { named: "month", min: 1, max: 12 },
  { named: "hour", min: 0, max: 23 },
];

export function proposeForNumbers(column: ColumnFacts): Proposal[] {
  const [min, max] = [Number(column.min), Number(column.max)];
  if (!Number.isFinite(min) || !Number.isFinite(max) || column.values.length === 0) return [];
  const evidence = `${counted(column.filled, "value")}, from ${grouped(column.min!)} to ${grouped(column.max!)}.`;
  const scale = SCALES.find((known) => isNamed(column, known.named) && min >= known.min && max <= known.max);
  if (scale) return [about(column, "is_in_range", "in_range", evidence, `${scale.min}`, `${scale.max}`)];
  const set = closedSet(column)?.map(Number);
  // The counts of a quantity thin out towards its largest value. Those of a scale or a code do not.
  if (
    set?.every(Number.isSafeInteger) &&
    !isNamed(column, "id|key") &&
    column.counts!.get(column.max!)! >= Math.max(column.filled / 50, 20)
  ) {
    const isRun = set.length === max - min + 1;
    if (isRun) return [about(column, "is_in_range", "in_range", setEvidence(column), `${min}`, `${max}`)];
    return [
      about(column, "is_known", "accepted_values", setEvidence(column), `[${set.sort((a, b) => a - b).join(", ")}]`),
    ];
  }
  if (isNamed(column, IDENTIFIER)) return [];

  const numbers = column.values.map(Number).filter(Number.isFinite);
  const sign = signOf(column, numbers, min);
  const bounds = plausibleBounds(numbers, min, max);
  const signed = sign ? [about(column, `is_${sign}`, sign, evidence)] : [];
  if (!bounds) return signed;
  const limits = [...(sign ? [] : [`min = ${bounds[0]}`]), `max = ${bounds[1]}`];
  const plausible = about(column, "is_plausible", "in_range", `${evidence} The bound leaves room to spare.`, ...limits);
  return [...signed, { ...plausible, warn: "> 0" }];
}

function signOf(column: ColumnFacts, numbers: readonly number[], min: number): "positive" | "non_negative" | undefined {
  if (isNamed(column, SIGNED) || !mostFit(numbers, (number) => number >= 0)) return undefined;
  const sorted = numbers.toSorted((a, b) => a - b);
  // How far the next few values lie from the least says how far below it the next new low may fall.
  const reach = sorted[Math.min(5, sorted.length - 1)]! - sorted[0]!;
  return min > reach ? "positive" : "non_negative";
}

/** Wide enough for ordinary days, and too narrow for a wrong unit or a sentinel such as 99999. */
function plausibleBounds(numbers: readonly number[], min: number, max: number): [number, number] | undefined {
  if (numbers.length < VALUES_FOR_BOUNDS || min === max) return undefined;
  const third = Math.floor(numbers.length / 3);
  const all = quantiles(numbers);
  const [early, late] = [quantiles(numbers.slice(0, third)), quantiles(numbers.slice(-third))];
  // A column that drifts with the rows, as a counter does, will pass any bound.
  if (Math.abs(late(0.5) - early(0.5)) > (all(0.9) - all(0.1)) / 3) return undefined;
  const middle = all(0.5);
  const beyond = (extreme: number, usual: number): number => {
    const isLongTailed = Math.abs(extreme - middle) > 5 * Math.abs(usual - middle);
    return extreme + (isLongTailed ? 10 : 2) * (extreme - middle || Math.sign(extreme - (min + max) / 2) * (max - min));
  };
  const bounds = [-roundedUp(-beyond(min, all(0.1))), roundedUp(beyond(max, all(0.9)))] as [number, number];
  return bounds.every((bound) => !String(bound).includes("e")) ? bounds : undefined;
}

function quantiles(numbers: readonly number[]): (share: number) => number {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (share) => sorted[Math.floor(share * (sorted.length - 1))]!;
}

/** To one significant digit. */
function roundedUp(number: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.abs(number) || 1));
  return Number((Math.ceil(number / unit) * unit).toPrecision(2));
}
