import { cached } from "../../base/text/groups";
import { freeNamesIn } from "../../language/sql/scopes/free-names";
import { pathAt, type Setting, settingAt } from "../../language/syntax/tree";
import { datasetAt, type FileContext } from "../context";
import { usagesAt } from "../mentions/usages";
import { rawValue } from "../place";
import { refusal, type Renaming } from "./renaming";

/** Refuses to rename a word in SQL that is part of a series' identity, since the rule would lose its baselines. */
export function checkBaselines(renaming: Renaming): void {
  const { context, target, mentions } = renaming;
  if (target.kind === "parameter") return;
  const followed = new Map<Setting, Set<number>>();
  for (const { location, isInSql } of mentions) {
    const tree = context.project.files.get(location.file)?.tree;
    const path = isInSql && tree ? pathAt(tree, location.start) : [];
    const setting = settingAt(path.at(-1), location.start);
    if (!tree || !setting) continue;
    const inFile: FileContext = { ...context, tree };
    const ofDataset = path.length === 1 ? (datasetAt(inFile, path)?.rules ?? []) : [];
    const usages = usagesAt(inFile, path);
    const rule = [...ofDataset, ...usages.flatMap(({ rules }) => rules)].find(
      ({ judging }) => judging.check !== "numeric",
    );
    if (!rule) continue;
    const starts = cached(followed, setting, () => {
      const { text, start } = rawValue(tree, setting);
      const names = freeNamesIn(text, rule.dataset.dialect, rule.dataset.name);
      return new Set(names.map(({ token }) => start + token.start));
    });
    if (!starts.has(location.start))
      throw refusal(
        renaming,
        location,
        `${rule.id} would lose its history, which takes that word for part of its SQL.`,
      );
  }
}
