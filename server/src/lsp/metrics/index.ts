import type { Connection } from "vscode-languageserver";
import { builtInMetricNames, FOLDER_METRICS, RECORD_COUNT } from "../../compile/metric-names";
import { catalogOwnerOf } from "../../ide/context";
import { Schema } from "../../ide/schema";
import { readBuiltInMetric } from "../../measures/built-in-metrics";
import type { Dataset } from "../../model/types";
import * as protocol from "../../protocol/metrics";
import { recordedMetrics } from "../../run/chart";
import { faultOf } from "../../run/faults";
import { ProjectHistory } from "../../run/history/project-history";
import { DatasetReader } from "../../run/reader";
import { Session } from "../../run/session";
import { isNumeric } from "../../sql/catalog";
import { UserError } from "../../text/location";
import { answer } from "../answer";
import type { OpenProject } from "../open-project";
import { fingerprintOf } from "../runs/fingerprint";
import { knowledgeOf, loadCatalogs } from "../sources/catalogs";
import type { Workspace } from "../workspace";

export function registerMetrics(connection: Connection, workspace: Workspace): void {
  function find({ root, dataset: name }: protocol.DatasetRef): [OpenProject, Dataset] {
    const project = workspace.projectAt(root);
    const dataset = project.model.datasetNamed(name);
    if (!dataset) throw new UserError(`The dataset ${name} is no longer there.`);
    return [project, dataset];
  }

  answer(connection, protocol.DatasetsRequest, ({ root }) => {
    const { model } = workspace.projectAt(root);
    return model.datasets
      .filter((dataset) => !dataset.standalone && model.datasetNamed(dataset.name) === dataset)
      .map((dataset) => ({
        root,
        dataset: dataset.name,
        fingerprint: fingerprintOf(dataset),
        probeIds: dataset.probes.map(({ id }) => id),
        defaults: dataset.source?.kind === "folder" ? FOLDER_METRICS : [RECORD_COUNT],
      }));
  });

  answer(connection, protocol.ProbedMetricsRequest, (ref) => {
    const [{ model, root }, { probes }] = find(ref);
    const history = new ProjectHistory(model, root);
    const latest = probes
      .filter((probe) => probe.active && model.problemsOf(probe).length === 0)
      .map((probe) => ({ probe, found: recordedMetrics(history, { ...probe, show: undefined }, { days: 1 }) }));
    return {
      metrics: latest.flatMap(({ probe, found }) =>
        found.map(({ name, value, date }) => ({
          name,
          value,
          date,
          probe: probe.name,
          isShown: probe.show?.includes(name) ?? true,
        })),
      ),
      unrun: latest.flatMap(({ probe, found }) => (found.length === 0 ? probe.name : [])),
    };
  });

  answer(connection, protocol.BuiltInMetricsRequest, async (ref) => {
    const [project, dataset] = find(ref);
    const [problem] = await loadCatalogs(project, [catalogOwnerOf(dataset) ?? dataset]);
    const { own, ownName } = Schema.of(dataset, project.model, knowledgeOf(project));
    if (!own) throw new UserError(problem?.message ?? `There is no table ${ownName}.`);
    return builtInMetricNames(own, dataset.source?.kind === "folder");
  });

  answer(connection, protocol.MeasureRequest, async (params, signal) => {
    const [{ model, sources }, dataset] = find(params);
    const reader = new DatasetReader(
      new Session(model, sources, { signal, dates: params.date ? [params.date] : undefined }),
      dataset,
    );
    const [date = ""] = await reader.dates();
    const reading = await reader.reading(date);
    const measured = params.names.map(async (name): Promise<protocol.MeasuredMetric> => {
      try {
        const { cell, kind } = (await readBuiltInMetric(name, reading))!;
        return { name, date, value: cell, isNumber: isNumeric(kind) };
      } catch (error) {
        signal.throwIfAborted();
        return { name, date, value: null, isNumber: false, problem: faultOf(error, false).message };
      }
    });
    return Promise.all(measured);
  });
}
