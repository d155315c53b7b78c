import { clamp, median } from "../statistics";

/** The share of each error by which the level moves. */
const GAIN = 0.25;
const FAR_DEVIATIONS = 3;
/** This many samples in a row, all far out on one side, are a new level and no longer spikes. */
const SETTLING_SAMPLES = 3;
/** For this many samples after a step, one sample at the former level is enough to go back to it. */
const PROBATION_SAMPLES = 7;

export interface Track {
  readonly level: number;
  /** How far each sample lay from the level before it; NaN for those that began a new level. */
  readonly errors: readonly number[];
}

/** Follows the level of a series by exponential smoothing. A spike does not move it, and a lasting step does at once. */
export function trackLevel(values: readonly number[], noise: number): Track {
  const far = FAR_DEVIATIONS * noise;
  const errors: number[] = [];
  let level = median(values.slice(0, 2 * SETTLING_SAMPLES - 1));
  let former = { level, until: 0 };
  let run = 0;
  values.forEach((value, index) => {
    const error = value - level;
    const side = Math.abs(error) > far ? Math.sign(error) : 0;
    run = side === Math.sign(run) ? run + side : side;
    errors.push(error);
    if (side !== 0 && index < former.until && Math.abs(value - former.level) <= far) {
      [level, former] = [former.level, { level, until: index }];
      errors[index] = NaN;
      run = 0;
    } else if (Math.abs(run) === SETTLING_SAMPLES) {
      former = { level, until: index + 1 + PROBATION_SAMPLES };
      level = median(values.slice(index + 1 - SETTLING_SAMPLES, index + 1));
      errors.fill(NaN, -SETTLING_SAMPLES);
      run = 0;
    } else if (side === 0 || Math.abs(run) > 1) level += GAIN * clamp(error, far);
  });
  return { level, errors };
}
