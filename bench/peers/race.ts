import assert from "node:assert/strict";
import { median, rounded, timed } from "../support/measure";
import type { Contender, Findings, Workload } from "./contender";
import { dbt } from "./dbt";
import { dqrule } from "./dqrule";
import { floor } from "./floor";
import { gx } from "./gx";
import { soda } from "./soda";

export const SMALL = 1_000;
export const LARGE = Number(process.env.BENCH_ROWS ?? 10_000_000);
export const PEERS = process.env.BENCH_PEERS === "none" ? [] : [soda, dbt, gx];

/** Floats add up differently in each engine. */
const AGGREGATE_TOLERANCE = 1e-9;

export function assertSame(who: string, { rules }: Workload, found: Findings, expected: Findings): void {
  for (const rule of rules) {
    const [value, wanted] = [found[rule.name], Number(expected[rule.name])];
    const agrees =
      rule.kind !== "aggregate"
        ? value === wanted
        : typeof value === "boolean"
          ? value === (wanted >= rule.min && wanted <= rule.max)
          : Math.abs(value! - wanted) <= Math.abs(wanted) * AGGREGATE_TOLERANCE;
    assert(agrees, `${who} found ${value} for ${rule.name}, and the hand-fused query ${wanted}.`);
  }
}

/** Each contender's median seconds. They take turns, so that all meet the same noise, and every run's findings are checked. */
export async function race(
  workload: Workload,
  rounds: ReadonlyMap<Contender, number>,
): Promise<Map<Contender, number>> {
  // This also brings the data into the cache.
  const expected = await floor.prepare(workload)();
  const lanes = [...rounds].map(([contender, count]) => ({
    contender,
    count,
    run: contender.prepare(workload),
    times: [] as number[],
  }));
  for (let round = 0; round < Math.max(...rounds.values()); round++) {
    for (const { contender, run, times } of lanes.filter(({ count }) => round < count)) {
      const { result, seconds } = await timed(run);
      assertSame(contender.name, workload, result, expected);
      times.push(seconds);
    }
  }
  return new Map(lanes.map(({ contender, times }) => [contender, median(times)]));
}

export function entries(rounds: number, ...contenders: Contender[]): Map<Contender, number> {
  return new Map(contenders.map((contender) => [contender, rounds]));
}

/** Start-up is taken to be the time on the small table. Peers run once. */
export async function raceAtSize(
  small: Workload,
  large: Workload,
  rounds: number,
  peers: Contender[] = [],
): Promise<void> {
  const startUp = await race(small, entries(9, floor, dqrule));
  const whole = await race(large, new Map([...entries(rounds, floor, dqrule), ...entries(1, ...peers)]));
  const scan = (contender: Contender): number => whole.get(contender)! - startUp.get(contender)!;
  const rows = [...whole].map(([contender, seconds]) => [
    contender.name,
    {
      seconds: rounded(seconds),
      "times dqrule": rounded(seconds / whole.get(dqrule)!),
      ...(startUp.has(contender) && {
        "less start-up": rounded(scan(contender)),
        "times the floor": rounded(scan(contender) / scan(floor)),
      }),
    },
  ]);
  console.log(`${large.rules.length} rules on ${large.table}, ${large.place.engine}`);
  console.table(Object.fromEntries(rows));
}
