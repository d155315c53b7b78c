import { UserError } from "../../base/errors";
import { catalogOwnerOf } from "../../ide/context";
import { Schema } from "../../ide/schema";
import type { Dataset } from "../../language/model/types";
import { builtInMetricNames, FOLDER_METRICS, RECORD_COUNT } from "../../workspace/project";
import { faultOf, isNumeric } from "../../workspace/results";
import type { Editor } from "../editor";
import type { OpenProject } from "../open-project";
import { knowledgeOf, loadCatalogs } from "../sources/catalogs";
import { probedMetricsOf } from "./probed";
import * as protocol from "../../protocol/metrics";

export function registerMetrics(editor: Editor): void {
  function find({ root, dataset: name }: protocol.DatasetRef): [OpenProject, Dataset] {
    const project = editor.projectAt(root);
    const dataset = project.model.datasetNamed(name);
    if (!dataset) throw new UserError("not-found", `The dataset ${name} is no longer there.`);
    return [project, dataset];
  }

  editor.answerIn(protocol.DatasetsRequest, ({ results: { fingerprints, standings } }, { root }) => {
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

  editor.answer(protocol.ProbedMetricsRequest, (ref) => probedMetricsOf(...find(ref)));

  editor.answer(protocol.BuiltInMetricsRequest, async (ref) => {
    const [project, dataset] = find(ref);
    const [problem] = await loadCatalogs(project, [catalogOwnerOf(dataset) ?? dataset]);
    const { own, ownName } = Schema.of(dataset, project.model, knowledgeOf(project));
    if (!own) throw new UserError("unknown-table", problem?.message ?? `There is no table ${ownName}.`);
    return builtInMetricNames(own, dataset.source?.kind === "folder");
  });

  editor.answer(protocol.MeasureRequest, async (params, signal) => {
    const [project, dataset] = find(params);
    const options = { signal, dates: params.date ? [params.date] : undefined };
    const { date, values } = await project.workspace.builtInMetrics(project.model, dataset, params.names, options);
    signal.throwIfAborted();
    return values.map(({ name, found }): protocol.MeasuredMetric => {
      if ("error" in found)
        return { name, date, value: null, isNumber: false, problem: faultOf(found.error, false).message };
      return { name, date, value: found.value?.cell ?? null, isNumber: isNumeric(found.value?.kind) };
    });
  });
}
