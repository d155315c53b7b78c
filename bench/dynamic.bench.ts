// How many planted faults `verify: dynamic` finds, and how often it alarms on a normal day, beside a 3-sigma band.
// Its constants were chosen on seeds 1 to 40, so the seeds here are others.
import { dynamic, type Score, scoreOf, threeSigma } from "./dynamic/score";
import { FAMILIES } from "./dynamic/series";

const SEEDS = Array.from({ length: 40 }, (_, index) => 1001 + index);

function columns(name: string, { normalDays, falseAlarms, faults, found }: Score): Record<string, string> {
  return {
    [`${name} found`]: `${((100 * found) / faults).toFixed(0)}%`,
    [`${name} false`]: `${((100 * falseAlarms) / normalDays).toFixed(2)}%`,
  };
}

function total(scores: readonly Score[]): Score {
  const sum = (key: keyof Score): number => scores.reduce((all, score) => all + score[key], 0);
  return { normalDays: sum("normalDays"), falseAlarms: sum("falseAlarms"), faults: sum("faults"), found: sum("found") };
}

const ours = FAMILIES.map((family) => scoreOf(dynamic("medium"), [family], SEEDS));
const plain = FAMILIES.map((family) => scoreOf(threeSigma, [family], SEEDS));
const row = (own: Score, other: Score): Record<string, string> => ({
  ...columns("medium", own),
  ...columns("3-sigma", other),
});
console.table({
  ...Object.fromEntries(FAMILIES.map((family, index) => [family, row(ours[index]!, plain[index]!)])),
  all: row(total(ours), total(plain)),
});
console.log(`${total(ours).faults} faults and ${total(ours).normalDays} normal days`);
for (const sensitivity of ["low", "high"] as const) {
  console.log(
    "On the first 10 seeds:",
    columns(sensitivity, scoreOf(dynamic(sensitivity), FAMILIES, SEEDS.slice(0, 10))),
  );
}
