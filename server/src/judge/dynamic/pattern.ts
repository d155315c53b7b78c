import { mean, median, sum, sumOfSquares, typicalSize } from "../statistics";

const WEEK = 7;
/** Samples further than this from their like are left out of the trend and the weekday effects. */
const KEPT_DEVIATIONS = 3;
/** Weekdays must differ this many times more than noise explains before the difference counts at all. */
const LEAST_WEEKDAY_CONTRAST = 2;

/** What the calendar alone explains: a steady trend, and each weekday's distance from it. */
export interface Pattern {
  at(day: number): number;
  /** How many numbers were in effect fitted. Each makes past errors look smaller than the next will be. */
  readonly fitted: number;
  /** From the lowest weekday to the highest. */
  readonly swing: number;
}

export function learnPattern(days: readonly number[], values: readonly number[], leastNoise: number): Pattern {
  const { slope, noise } = trendOf(days, values);
  const flat = values.map((value, index) => value - slope * days[index]!);
  // The level is found twice: roughly with the weekdays still in it, then with a first guess at them taken out.
  const rough = byWeekday(days, aroundLevel(flat, flat)).map(median);
  const evened = flat.map((value, index) => value - rough[weekday(days[index]!)]!);
  const groups = byWeekday(days, aroundLevel(flat, evened));
  const { effects, trust } = weekdayEffects(groups, KEPT_DEVIATIONS * Math.max(noise, leastNoise));
  return {
    at: (day) => slope * day + effects[weekday(day)]!,
    fitted: 1 + trust * (WEEK - 1),
    swing: Math.max(...effects) - Math.min(...effects),
  };
}

function weekday(day: number): number {
  return ((day % WEEK) + WEEK) % WEEK;
}

function byWeekday(days: readonly number[], values: readonly number[]): number[][] {
  const groups = Array.from({ length: WEEK }, (): number[] => []);
  values.forEach((value, index) => groups[weekday(days[index]!)]!.push(value));
  return groups;
}

/** Compares each sample with the last one on its weekday, so a step in level spoils only a week of comparisons. */
function trendOf(days: readonly number[], values: readonly number[]): { slope: number; noise: number } {
  const lastOn: number[] = [];
  const slopes: number[] = [];
  const spans: number[] = [];
  days.forEach((day, index) => {
    const before = lastOn[weekday(day)];
    lastOn[weekday(day)] = index;
    if (before === undefined) return;
    spans.push(day - days[before]!);
    slopes.push((values[index]! - values[before]!) / spans.at(-1)!);
  });
  const middle = median(slopes);
  const spread = typicalSize(slopes.map((slope) => slope - middle));
  const slope = mean(slopes.filter((each) => Math.abs(each - middle) <= KEPT_DEVIATIONS * spread));
  const trust = slope === 0 ? 0 : Math.max(0, 1 - (spread / slope) ** 2 / slopes.length);
  return { slope: trust * slope, noise: (spread * median(spans)) / Math.SQRT2 };
}

/** Each value less the median of the week of `levels` around it, which follows a step and ignores a spike. */
function aroundLevel(values: readonly number[], levels: readonly number[]): number[] {
  return values.map((value, index) => {
    const first = Math.max(0, Math.min(index - 3, values.length - WEEK));
    return value - median(levels.slice(first, first + WEEK));
  });
}

/** An analysis of variance: the effects are trusted as far as weekdays differ by more than their own noise. */
function weekdayEffects(groups: readonly number[][], limit: number): { effects: number[]; trust: number } {
  const kept = groups.map((group) => {
    const middle = median(group);
    const near = group.filter((value) => Math.abs(value - middle) <= limit);
    return near.length > 0 ? near : group;
  });
  const count = sum(kept.map((group) => group.length));
  const centre = sum(kept.map(sum)) / count;
  const effects = kept.map((group) => (group.length > 0 ? mean(group) - centre : 0));
  const between = sum(effects.map((effect, day) => effect ** 2 * kept[day]!.length)) / (WEEK - 1);
  const residuals = kept.map((group, day) => sumOfSquares(group.map((value) => value - centre - effects[day]!)));
  const within = sum(residuals) / Math.max(1, count - WEEK);
  const trust = between > 0 ? Math.max(0, 1 - ((LEAST_WEEKDAY_CONTRAST * within) / between) ** 2) : 0;
  return { effects: effects.map((effect) => trust * effect), trust };
}
