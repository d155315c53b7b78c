import type { Connection } from "vscode-languageserver";
import { builtInMetricNames, FOLDER_METRICS, RECORD_COUNT } from "../../compile/metric-names";
import { catalogOwnerOf } from "../../ide/context";
import { Schema } from "../../ide/schema";
import { readBuiltInMetric } from "../../measures/built-in-metrics";
import type { Reading } from "../../measures/kind";
import type { Dataset } from "../../language/model/types";
import * as protocol from "../../protocol/metrics";
import { faultOf } from "../../run/faults";
import { DatasetReader } from "../../run/reader";
import { Session } from "../../run/session";
import { isNumeric } from "../../language/sql/catalog";
import { UserError } from "../../base/text/location";
import { answer } from "../answer";
import type { OpenProject } from "../open-project";
import { resultsOf } from "../runs/project-results";
import { knowledgeOf, loadCatalogs } from "../sources/catalogs";
import type { Workspace } from "../workspace";
import { probedMetricsOf } from "./probed";

export function registerMetrics(connection: Connection, workspace: Workspace): void {
  function find({ root, dataset: name }: protocol.DatasetRef): [OpenProject, Dataset] {
    const project = workspace.projectAt(root);
    const dataset = project.model.datasetNamed(name);
    if (!dataset) throw new UserError(`The dataset ${name} is no longer there.`);
    return [project, dataset];
  }

  answer(connection, protocol.DatasetsRequest, ({ root }) => {
    const { fingerprints, standings } = resultsOf(workspace.projectAt(root));
    const { model } = fingerprints;
    return model.datasets
      .filter((dataset) => !dataset.standalone && model.datasetNamed(dataset.name) === dataset)
      .map((dataset) => ({
        root,
        dataset: dataset.name,
        fingerprint: fingerprints.ofMeasure(dataset),
        ranAt: standings.ofDataset(dataset)?.at,
        probeIds: dataset.probes.map(({ id }) => id),
        defaults: dataset.source?.kind === "folder" ? FOLDER_METRICS : [RECORD_COUNT],
      }));
  });

  answer(connection, protocol.ProbedMetricsRequest, (ref) => probedMetricsOf(...find(ref)));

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
    let date = params.date ?? reader.calendarDate;
    let reading: Promise<Reading> | undefined;
    const read = async (): Promise<Reading> => {
      [date = date] = await reader.dates();
      return reader.reading(date);
    };
    // A dataset that cannot be read is each metric's problem, so that no old value stays in view.
    const measured = params.names.map(async (name): Promise<protocol.MeasuredMetric> => {
      try {
        const { cell, kind } = (await readBuiltInMetric(name, await (reading ??= read())))!;
        return { name, date, value: cell, isNumber: isNumeric(kind) };
      } catch (error) {
        signal.throwIfAborted();
        return { name, date, value: null, isNumber: false, problem: faultOf(error, false).message };
      }
    });
    return Promise.all(measured);
  });
}
