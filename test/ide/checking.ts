import { Catalogs } from "../../server/src/catalog/catalogs";
import { Checker } from "../../server/src/ide/check/checker";
import { distinct } from "../../server/src/ide/diagnostics/merge";
import { loadProject } from "../../server/src/project/disk/load";
import { Sources } from "../../server/src/catalog/sources";
import type { TestProject } from "../support/project";

/** Makes `rules` the file a.dqrule, and gives all that is said of it, each with the text that it marks. */
export async function check(folder: TestProject, rules: string, { offline = false } = {}) {
  const { root } = folder.write({ "a.dqrule": rules });
  const project = loadProject(root);
  const sources = new Sources({ root });
  const checker = new Checker(new Catalogs({ root, sourcesFor: () => (offline ? undefined : sources) }), root);
  try {
    const found = distinct([...project.diagnosticsOf("a.dqrule"), ...(await checker.checkFile(project, "a.dqrule"))]);
    return found.map((each) => ({
      ...each,
      word: project.files.get(each.location.file)!.tree.text.slice(each.location.start, each.location.end),
    }));
  } finally {
    await sources.close();
  }
}
