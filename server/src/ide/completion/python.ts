import { builtInMetricNames, RECORD_COUNT } from "../../compile/metric-names";
import { type BlockPath, datasetAt, type FileContext } from "../context";
import type { Place } from "../place";
import { Schema } from "../schema";
import { type Completions, type Item, spanAround } from "./items";

const DATASET_METHODS = {
  get_dataframe: "The rule's rows, as a pandas data frame.",
  iter_rows: "The rule's rows, one dict at a time. It needs no pandas.",
  list_paths_in_partition: "The files of a folder dataset.",
};

/** In a script: metric names inside `last_values['`, and the methods of its arguments. */
export function completePython(context: FileContext, { offset, before, path }: Place): Completions | undefined {
  const { text } = context.tree;
  const [, quote, typed] = /\blast_values(?:\[|\.get\()\s*(['"])((?:(?!\1).)*)$/.exec(before) ?? [];
  if (quote === undefined) {
    const span = spanAround(text, offset, /\w/);
    if (/\blast_values\[.*\]\.\w*$/.test(before))
      return { span, items: [method("get_value", "The metric's value in this run.")] };
    const isOnDataset = /\bdataset\.\w*$/.test(before);
    return isOnDataset
      ? { span, items: Object.entries(DATASET_METHODS).map(([name, help]) => method(name, help)) }
      : undefined;
  }
  const { own, dataset } = Schema.at(context, path);
  const builtIn = own ? builtInMetricNames(own, dataset?.source?.kind === "folder") : [RECORD_COUNT];
  const escaped = (name: string): string => name.replaceAll("\\", "\\\\").replaceAll(quote, `\\${quote}`);
  const items = (origin: string, names: readonly string[]): Item[] =>
    names.map((label) => ({ label, kind: "value", origin, insert: escaped(label) }));
  const rest = new RegExp(`^[^${quote}\\r\\n]*(?=${quote})`).exec(text.slice(offset, offset + 200))?.[0] ?? "";
  return {
    span: { start: offset - typed!.length, end: offset + rest.length },
    items: [...items("probe", metricNames(context, path)), ...items("built in", builtIn)],
  };
}

/** What the dataset's probes have recorded, and the keys of the dicts in their code, which may not have run yet. */
export function metricNames(context: FileContext, path: BlockPath): string[] {
  const dataset = datasetAt(context, path);
  if (!dataset) return [];
  const written = dataset.probes.flatMap(({ script }) =>
    script?.kind === "inline" ? [...script.code.text.matchAll(/[{,]\s*(?:'([^'\n]+)'|"([^"\n]+)")\s*:/g)] : [],
  );
  const names = written.map(([, single, double]) => single ?? double!);
  return [...new Set([...names, ...context.knowledge.recordedMetrics(dataset)])];
}

function method(label: string, documentation: string): Item {
  return { label, kind: "function", insert: `${label}()`, documentation };
}
