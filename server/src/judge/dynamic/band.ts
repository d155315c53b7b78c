import { trackLevel } from "./level";
import { learnPattern } from "./pattern";
import { type Scale, scalesFor } from "./scales";
import { clamp, mean, median, sumOfSquares, typicalSize } from "../statistics";

/** An error of more deviations than this is a fault in the data, and teaches nothing. */
const SPIKE_DEVIATIONS = 6;
/** Noise that has grown over this many samples widens the band; noise that has shrunk does not narrow it yet. */
const RECENT_SAMPLES = 14;
/** A deviation from few samples is often too small. This stands in for Student's t. */
const FEW_SAMPLES = 4;
/**
 * A timetable repeats almost exactly, until it is revised. So where weekdays differ, a deviation is at least this share
 * of their swing, or this share of the value if that is less.
 */
const SHARE_OF_SWING = 0.2;
const SHARE_OF_VALUE = 0.03;
const DRIFT_DEVIATIONS = 2;
/** What floating point alone can be off by, relative to the value. */
const ROUNDING = 1e-13;

export interface Band {
  readonly centre: number;
  readonly low: number;
  readonly high: number;
}

interface Fit {
  readonly scale: Scale;
  readonly centre: number;
  /** How far this weekday has lately left its pattern. The band takes in both the old place and the new. */
  readonly drift: number;
  readonly deviation: number;
  /** The typical error in the values' own unit, as a logarithm, by which scales compete. */
  readonly misfit: number;
}

/**
 * Forecasts day 0 from samples on earlier, negative `days`, oldest first. The band reaches `width` deviations each way,
 * where a deviation is how far such forecasts missed the samples themselves.
 */
export function learnBand(days: readonly number[], values: readonly number[], width: number): Band {
  const step = values.every(Number.isInteger) ? 1 : 0;
  const fits = scalesFor(values, step).map((scale) => fit(days, values, scale, step));
  const { scale, centre, drift, deviation } = fits.reduce((best, other) => (other.misfit < best.misfit ? other : best));
  const reach = width * deviation * (1 + FEW_SAMPLES / values.length);
  return {
    centre: scale.from(centre + drift),
    low: scale.from(centre + Math.min(0, drift) - reach),
    high: scale.from(centre + Math.max(0, drift) + reach),
  };
}

function fit(days: readonly number[], values: readonly number[], scale: Scale, step: number): Fit {
  const typical = median(values);
  const rounding = ROUNDING * Math.abs(typical) * scale.slope(typical);
  // Among small counts most days are alike, and a day that is one more is still no spike.
  const leastNoise = rounding + (scale.to(typical + step) - scale.to(typical)) / 2;
  const scaled = values.map(scale.to);
  const pattern = learnPattern(days, scaled, leastNoise);
  const plain = scaled.map((value, index) => value - pattern.at(days[index]!));
  const moves = plain.slice(1).map((value, index) => value - plain[index]!);
  const noise = Math.max(leastNoise, typicalSize(moves) / Math.SQRT2);
  const { level, errors } = trackLevel(plain, noise);

  const limit = SPIKE_DEVIATIONS * Math.max(noise, typicalSize(errors.filter((error) => !Number.isNaN(error))));
  const isUsual = (_: number, index: number): boolean => Math.abs(errors[index]!) <= limit;
  const usual = withoutWorst(errors.filter(isUsual));
  const optimism = Math.sqrt((values.length + pattern.fitted) / (values.length - pattern.fitted));
  const overall = Math.max(rounding, optimism * rootMeanSquare(usual));
  const recent = optimism * rootMeanSquare(usual.slice(-RECENT_SAMPLES));
  const centre = level + pattern.at(0);
  const expected = Math.max(0, scale.from(centre));
  const weekly = Math.min(SHARE_OF_SWING * pattern.swing, SHARE_OF_VALUE * expected * scale.slope(expected));
  return {
    scale,
    centre,
    drift: agreed(errors[days.indexOf(-7)], errors[days.indexOf(-14)], DRIFT_DEVIATIONS * noise),
    deviation: Math.max(overall, recent, weekly),
    misfit: Math.log(overall) - mean(values.filter(isUsual).map((value) => Math.log(scale.slope(value)))),
  };
}

/** The largest error counts as no more than the next: one is an accident, and two are a heavy tail. */
function withoutWorst(errors: readonly number[]): number[] {
  let [worst, next] = [0, 0];
  for (const error of errors) {
    next = Math.max(next, Math.min(worst, Math.abs(error)));
    worst = Math.max(worst, Math.abs(error));
  }
  return errors.map((error) => clamp(error, next));
}

function rootMeanSquare(errors: readonly number[]): number {
  return Math.sqrt(sumOfSquares(errors) / Math.max(1, errors.length));
}

/** The smaller of two errors, when both are far out on one side. */
function agreed(last = 0, before = 0, far: number): number {
  const size = Math.min(Math.abs(last), Math.abs(before));
  return size > far && last * before > 0 ? Math.sign(last) * size : 0;
}
