import { LIMITS } from "../base/limits";
import { listOf } from "../base/text/prose";
import { oldestFirst, type Period } from "../base/time/period";
import type { FluctuationMethod, Method } from "../language/model/judging-types";
import type { Sample } from "./types";

/** The earlier samples that one comparison is made with: the `latest` few of those from `far` to `near` days back. */
export interface Window {
  readonly name: Exclude<Method, "value" | "day_1_7_30">;
  readonly near: number;
  readonly far: number;
  readonly latest: number;
  /** With fewer samples there is no baseline. */
  readonly least: number;
  /** On a window of one day: when that day had no rows, the days that may stand in for it lie this far apart. */
  readonly standInStep?: number;
}

const day = (name: Window["name"], days: number): Window => ({
  ...{ name, near: days, far: days, latest: 1, least: 1 },
  standInStep: name === "day_7" ? 7 : 1,
});
const span = (name: Window["name"], far: number, least: number): Window => ({ name, near: 1, far, latest: far, least });

const WINDOWS: Record<FluctuationMethod | "value" | "dynamic", readonly Window[]> = {
  value: [],
  day_1: [day("day_1", 1)],
  day_7: [day("day_7", 7)],
  day_30: [day("day_30", 30)],
  day_1_7_30: [day("day_1", 1), day("day_7", 7), day("day_30", 30)],
  avg_7d: [span("avg_7d", 7, 1)],
  avg_30d: [span("avg_30d", 30, 1)],
  variance_7d: [span("variance_7d", 7, 3)],
  variance_30d: [span("variance_30d", 30, 3)],
  previous_cycle: [{ name: "previous_cycle", near: 1, far: LIMITS.baselineDays, latest: 1, least: 1 }],
  dynamic: [{ name: "dynamic", near: 1, far: LIMITS.baselineDays, latest: 60, least: 21 }],
};

export function windowsOf(method: Method): readonly Window[] {
  return WINDOWS[method];
}

/** Oldest first. A date is never in its own window. */
export function samplesIn({ near, far, latest }: Window, period: Period, samples: readonly Sample[]): Sample[] {
  const isInside = (distance: number): boolean => near <= distance && distance <= far;
  return samples
    .filter((sample) => isInside(period.since(sample.standsFor ?? sample.period)))
    .sort((a, b) => oldestFirst(a.period, b.period))
    .slice(-latest);
}

/** Why none of the windows has a baseline. */
export function lackOf(windows: readonly Window[], period: Period, samples: readonly Sample[]): string {
  const [window] = windows as [Window];
  if (window.least > 1) {
    const found = samplesIn(window, period, samples).length;
    const what = window.name === "dynamic" ? "earlier samples" : `samples in the ${window.far} days before`;
    return `needs ${window.least} ${what} and has ${found}`;
  }
  if (window.name === "previous_cycle") return "no earlier sample";
  if (window.near < window.far) return `no sample in the ${window.far} days before`;
  return `no sample for ${listOf(windows.map(({ far }) => String(period.plus(-far))))}`;
}
