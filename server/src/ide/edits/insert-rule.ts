import type { TextEdit } from "../../base/text/location";
import type { ParameterType, Project, Template } from "../../language/model/types";
import { claimName } from "../../language/syntax/names";
import type { SyntaxTree } from "../../language/syntax/tree";
import { writeCall } from "../../language/syntax/write";
import { appendMembers, memberNames } from "./blocks";
import { neededThreshold } from "./template-traits";

const WRAPPERS: Partial<Record<ParameterType, [string, string]>> = { text: ["'", "'"], list: ["[", "]"] };

/** A snippet for a rule that uses a template, in the dataset at the cursor. Undefined when there is none. */
export function ruleSnippet(
  project: Project,
  tree: SyntaxTree,
  offset: number,
  template: Template,
): TextEdit | undefined {
  const datasets = tree.blocks.filter(({ kind }) => kind === "dataset");
  const dataset = datasets.findLast(({ location }) => location.start <= offset) ?? datasets[0];
  if (!dataset) return undefined;
  let stops = 0;
  const stop = (text: string): string => `\${${++stops}:${text.replace(/[\\$}]/g, "\\$&")}}`;
  const needed = template.parameters.filter((parameter) => !parameter.default);
  const written = needed.map((parameter, index) => {
    const [open, close] = WRAPPERS[parameter.type] ?? ["", ""];
    return `${template.parameters[index] === parameter ? "" : `${parameter.name} = `}${open}${stop(parameter.name)}${close}`;
  });
  const [key, threshold] = neededThreshold(project, template) ?? ["fail"];
  const settings = [
    ["use", writeCall(template.name, written)],
    [key, threshold && stop(threshold)],
  ] as const;
  const name = claimName(template.name, memberNames(dataset));
  // Settings that came after the new rule would still be the dataset's, so any member is a safe place.
  const member = dataset.children.findLast(({ location }) => location.start <= offset);
  return appendMembers(tree, dataset, [{ header: `rule ${stop(name)}`, settings }], member);
}
