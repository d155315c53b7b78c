import { groupBy } from "../base/text/groups";
import { type FileBatch, planFileCounts } from "./file-counts";
import type { Job, Request } from "./requests";
import { planScans, type Scan } from "./scans";

export type Step = (Scan & { readonly kind: "scan" }) | FileBatch | Job;

/** One round: the steps that answer some requests. They may run in any order, or all at once. */
export type Plan = readonly Step[];

/** The fewest steps that answer these requests. It reads nothing and sends nothing. */
export function planOf(requests: readonly Request[]): Plan {
  const scans = requests.filter((request) => request.kind === "scan");
  // `dqrule compile` carries out the scans that prepare others, so no rule's aggregates may join those.
  const sharing = [true, false].flatMap((prepares) => {
    const alike = scans.filter((request) => request.prepares === prepares);
    return [...groupBy(alike, ({ queries }) => queries).values()];
  });
  return [
    ...sharing.flatMap(planScans).map((scan) => ({ ...scan, kind: "scan" as const })),
    ...planFileCounts(requests.filter((request) => request.kind === "file count")),
    ...requests.filter((request) => request.kind === "job"),
  ];
}

/** The requests that a step answers. */
export function requestsOf(step: Step): readonly Request[] {
  if (step.kind === "job") return [step];
  return step.kind === "scan" ? [...step.places.keys()] : step.requests;
}
