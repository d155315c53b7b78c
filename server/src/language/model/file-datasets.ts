import { cached, groupBy } from "../../base/text/groups";
import { hasDateVariable } from "../sql/variables";
import type { Dataset, Project } from "./types";

const spellings = new WeakMap<Project, Map<string, string[]>>();

export function holdsFiles({ source }: Dataset): boolean {
  return source?.kind === "file" || source?.kind === "folder" || source?.kind === "rows";
}

/** The dataset that a table's name stands for in SQL on files: the one spelt so, else one in another case. */
export function fileDatasetNamed(project: Project, name: string): Dataset | undefined {
  const exact = project.datasetNamed(name);
  if (exact && holdsFiles(exact)) return exact;
  // From the headers alone, so that a misspelt name does not have every file's model built.
  const index = cached(spellings, project, () => {
    const headers = [...project.files.values()].flatMap(({ tree }) =>
      tree.blocks.flatMap((block) => block.name?.text ?? []),
    );
    return groupBy(headers, (each) => each.toLowerCase());
  });
  return index
    .get(name.toLowerCase())
    ?.flatMap((each) => project.datasetNamed(each) ?? [])
    .find(holdsFiles);
}

/** Whether each data date has files of its own. */
export function hasDatedPath({ source }: Dataset): boolean {
  return (source?.kind === "file" || source?.kind === "folder") && hasDateVariable(source.path);
}
