import { RequestType } from "vscode-languageserver-protocol";
import type { MetricResult } from "../workspace/results";
import type { ProjectRef } from "./rules";

export interface DatasetRef extends ProjectRef {
  readonly dataset: string;
}

export interface DatasetEntry extends DatasetRef {
  /** Changes with the rows that the dataset stands for, and so puts measured values out of date. */
  readonly fingerprint: string;
  /** When its latest run began. What was measured before that may not be what the run saw. */
  readonly ranAt?: number;
  readonly probeIds: readonly string[];
  /** The built-in metrics to show until the user chooses. */
  readonly defaults: readonly string[];
}

export type MetricValue = Pick<MetricResult, "name" | "value" | "date">;

export const DatasetsRequest = new RequestType<ProjectRef, DatasetEntry[], void>("dqrule/metrics/datasets");

export interface TypedMetric extends MetricValue {
  readonly isNumber: boolean;
}

export interface ProbedMetric extends TypedMetric {
  readonly probe: string;
  /** Whether the probe's `show` lets it be seen. */
  readonly isShown: boolean;
  /** The probe, or something that it depends on, has changed since. */
  readonly isStale: boolean;
}

export interface ProbedMetrics {
  readonly metrics: readonly ProbedMetric[];
  /** Names of probes. */
  readonly unrun: readonly string[];
  readonly failed: readonly { readonly probe: string; readonly message: string }[];
}

/** What each of a dataset's probes gave when it last ran. No query is sent. */
export const ProbedMetricsRequest = new RequestType<DatasetRef, ProbedMetrics, void>("dqrule/metrics/probed");

export const BuiltInMetricsRequest = new RequestType<DatasetRef, string[], void>("dqrule/metrics/builtIn");

export interface MeasuredMetric extends TypedMetric {
  readonly problem?: string;
}

/** Computes built-in metrics in the engine, in one scan. */
export const MeasureRequest = new RequestType<
  DatasetRef & { names: readonly string[]; date?: string },
  MeasuredMetric[],
  void
>("dqrule/metrics/measure");
