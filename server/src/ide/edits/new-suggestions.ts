import { groupBy } from "../../base/text/groups";
import type { TextEdit } from "../../base/text/location";
import type { Dataset, Project, Rule } from "../../language/model/types";
import { writeName } from "../../language/model/values";
import { claimName } from "../../language/syntax/names";
import { settingNamed, type SyntaxTree } from "../../language/syntax/tree";
import type { BlockDraft, SettingDraft } from "../../language/syntax/write";
import { appendMembers, memberNames } from "./blocks";
import { treeOf } from "./change";
import { subjectOf } from "./template-traits";

/** The drafted rules that a dataset lacks. One that it has with other bounds or thresholds is the user's choice. */
export function newTo(dataset: Dataset, drafted: readonly Rule[]): Rule[] {
  const known = new Set(dataset.rules.filter(({ where }) => !where).map(purposeOf));
  return drafted.filter((rule) => !known.has(purposeOf(rule)));
}

/** Copies rules of a draft, with their evidence, to the end of a dataset. */
export function adoption(project: Project, dataset: Dataset, draft: SyntaxTree, rules: readonly Rule[]): TextEdit {
  const taken = memberNames(dataset.block);
  const blocks = [...groupBy(rules, ({ block }) => block)].map(([block, made]): BlockDraft => {
    const each = made.flatMap(({ eachColumn }) => (eachColumn ? writeName(eachColumn.text) : [])).join(", ");
    const above = draft.comments.findLast(({ end }) => end < block.location.start);
    return {
      above: above && [draft.text.slice(above.start, above.end).replace(/^# ?/, "")],
      header: `rule ${claimName(block.name?.text ?? "rule", taken)}`,
      settings: block.settings.map(({ name: key, value }): SettingDraft => [key, key === "each" ? each : value.text]),
    };
  });
  return appendMembers(treeOf(project, dataset), dataset.block, blocks);
}

/** Its template and what that is applied to. */
function purposeOf({ uses: [use], column, block }: Rule): string {
  if (!use || !subjectOf(use.template)) return use?.template.name ?? "";
  const call = settingNamed(block, "use")?.value.text.replace(/\s/g, "");
  return `${use.template.name} ${(column?.text ?? call ?? "").toLowerCase()}`;
}
