import { builtInMetricNames } from "../compile/metric-names";
import type { Probe } from "../language/model/types";
import { UnknownName } from "../python/answers";
import type { ProbeMetric, TypedCell } from "../python/messages";
import { UserError } from "../base/text/location";
import { didYouMean } from "../base/text/names";
import { listOf } from "../base/text/prose";
import { readBuiltInMetric } from "./built-in-metrics";
import type { MeasureContext, MeasureKind, MeasureOf } from "./kind";
import { callScript } from "./script";

export const python: MeasureKind<MeasureOf<"python">> = {
  needsNoTypes: true,
  statements: () => [],

  async measure({ script }, context) {
    const metrics = {
      read: async (name: string) => (await readBuiltInMetric(name, context)) ?? readProbed(name, context),
      names: () => metricNames(context),
    };
    const { result, output } = await callScript(
      { role: "rule", script, column: context.rule.column?.text, metrics },
      context,
    );
    return { value: null, unit: "number", failed: null, tested: null, unknown: null, verdict: result, output };
  },
};

interface Probed {
  readonly metrics: readonly (ProbeMetric & { readonly probe: Probe })[];
  readonly failed: readonly Probe[];
}

/** Every active probe of the dataset, selected or not: there is no telling which one yields a name before it has run. */
async function probeAll({ rows, probed }: MeasureContext): Promise<Probed> {
  const probes = rows.dataset.probes.filter(({ active }) => active);
  const runs = await Promise.all(probes.map((probe) => probed(probe).catch(() => undefined)));
  return {
    metrics: probes.flatMap((probe, index) => runs[index]?.result.map((metric) => ({ ...metric, probe })) ?? []),
    failed: probes.filter((_, index) => !runs[index]),
  };
}

function longName(name: string, probe: string): string {
  return `python:${name}:${probe}`;
}

async function readProbed(wanted: string, context: MeasureContext): Promise<TypedCell> {
  const { metrics, failed } = await probeAll(context);
  const found = metrics.filter(({ name, probe }) =>
    [name, longName(name, probe.name), longName(name, probe.title ?? probe.name)].includes(wanted),
  );
  if (found.length === 1) return { cell: found[0]!.value, kind: found[0]!.isNumber ? "decimal" : "text" };
  // Neither of these is a KeyError, which a script could take for "nothing to check".
  if (found.length > 1) {
    const choices = found.map(({ name, probe }) => `'${longName(name, probe.name)}'`);
    throw new UserError(`More than one probe yields "${wanted}". Ask for ${listOf(choices)}.`);
  }
  if (failed[0])
    throw new UserError(`There is no metric "${wanted}", and the probe ${failed[0].id} failed.`, failed[0].location);
  throw new UnknownName(`There is no metric "${wanted}".${didYouMean(wanted, await metricNames(context))}`);
}

async function metricNames(context: MeasureContext): Promise<string[]> {
  const { metrics, failed } = await probeAll(context);
  if (failed[0])
    throw new UserError(`The metrics cannot be listed, since the probe ${failed[0].id} failed.`, failed[0].location);
  const isShared = (name: string): boolean => metrics.filter((other) => other.name === name).length > 1;
  const { table, dataset } = context.rows;
  return [
    ...metrics.map(({ name, probe }) => (isShared(name) ? longName(name, probe.name) : name)),
    ...builtInMetricNames(table!, dataset.source?.kind === "folder"),
  ];
}
