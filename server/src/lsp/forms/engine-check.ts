import { contains } from "../../base/text/location";
import { catalogOwnerOf, rulesOf } from "../../ide/context";
import { textsAfter } from "../../ide/edits/change";
import type { Filled } from "../../ide/edits/forms/form";
import type { Project } from "../../language/model/types";
import type { OpenProject } from "../open-project";
import { loadCatalogs } from "../sources/catalogs";

/**
 * Has the rules that a form would add checked as their files would be. `before` is the model that it was filled on.
 * A source that cannot be asked is only a warning, so that rules can be written while it is down.
 */
export async function checkedByEngines(project: OpenProject, before: Project, filled: Filled): Promise<Filled> {
  const { state, change } = filled;
  if (!change) return filled;
  const after = project.edited.modelWith(textsAfter(before, change));
  const known = new Set(rulesOf(before).map(({ id }) => id));
  const added = rulesOf(after).filter(({ id }) => !known.has(id));
  const datasets = [...new Set(added.map(({ dataset }) => dataset))];
  const files = [...new Set(datasets.map(({ location }) => location.file))];
  const found = (await Promise.all(files.map((file) => project.workspace.checkAgainstSources(after, file)))).flat();

  const [errors, warnings] = [new Set<string>(), new Set(state.warnings)];
  for (const { severity, message, location } of found.filter((each) => each.severity !== "info")) {
    const dataset = datasets.find(({ block }) => contains(block.location, location));
    const rule = dataset?.rules.find(({ block }) => contains(block.location, location));
    if (!dataset || (rule && known.has(rule.id))) continue;
    // What is wrong with the dataset's own keys cannot be mended in the form.
    const isTheForms = rule && severity === "error";
    (isTheForms ? errors : warnings).add(datasets.length > 1 || !rule ? `${dataset.name}: ${message}` : message);
  }
  const owners = [...new Set(datasets.flatMap((dataset) => catalogOwnerOf(dataset) ?? []))];
  for (const { message } of await loadCatalogs(project, owners, after)) {
    warnings.delete(message);
    warnings.add(`The source could not check this. ${message}`);
  }
  return {
    state: { ...state, errors: [...errors], warnings: [...warnings] },
    change: errors.size === 0 ? change : undefined,
  };
}
