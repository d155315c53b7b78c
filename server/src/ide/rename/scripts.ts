import type { Dataset, Script } from "../../language/model/types";
import { refusal, type Renaming } from "./renaming";

/** A script can hold a name where no edit reaches it: in a file of its own, or as text that it compares. */
export function checkScripts(renaming: Renaming): void {
  const { context, target, declaration, from } = renaming;
  if (target.kind !== "dataset" && target.kind !== "rule") return;
  const [datasetName, member] = target.name.split(".");
  const dataset = context.project.files.get(declaration.file)?.datasets.find(({ name }) => name === datasetName);
  const isProbe = dataset?.probes.some(({ name }) => name === member);
  if (!dataset || (member !== undefined && !isProbe)) return;
  for (const script of scriptsOf(dataset)) {
    const code = script.kind === "inline" ? script.code.text : (context.knowledge.scriptText(script.path) ?? "");
    const at = (script.kind === "inline" ? script.code.locate() : script.location) ?? dataset.location;
    const label = script.kind === "inline" ? "That script" : script.path;
    if (isProbe && script.kind === "file" && new RegExp(`python:.*:${from}['"]`).test(code))
      throw refusal(renaming, at, `${label} asks for a metric of this probe by the probe's name.`);
    if (!isProbe && /\.name\b/.test(code) && new RegExp(`['"]${from}['"]`).test(code))
      throw refusal(renaming, at, `${label} may compare dataset.name with "${from}".`);
  }
}

function scriptsOf({ rules, probes }: Dataset): Script[] {
  return [...rules.flatMap(({ measure }) => measure?.script ?? []), ...probes.flatMap(({ script }) => script ?? [])];
}
