import { distinct } from "../../server/src/base/text/location";
import { loadProject } from "../../server/src/project/disk/load";
import { Workspace } from "../../server/src/workspace";
import type { TestProject } from "../support/project";

/** Makes `rules` the file a.dqrule, and gives all that is said of it, each with the text that it marks. */
export async function check(folder: TestProject, rules: string, { offline = false } = {}) {
  const { root } = folder.write({ "a.dqrule": rules });
  const project = loadProject(root);
  const checked = await Workspace.during({ root, whyClosed: () => (offline ? "offline" : undefined) }, (workspace) =>
    workspace.checkAgainstSources(project, "a.dqrule"),
  );
  return distinct([...project.diagnosticsOf("a.dqrule"), ...checked]).map((each) => ({
    ...each,
    word: project.files.get(each.location.file)!.tree.text.slice(each.location.start, each.location.end),
  }));
}
