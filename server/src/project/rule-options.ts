import { replaceWith } from "../base/text/location";
import type { Fields } from "../language/model/fields";
import type { Rule } from "../language/model/types";
import { parseNumber } from "../language/model/values";
import { DEFAULTS } from "./keys";

/** The keys that a dataset can set for all of its rules. */
export type RuleDefaults = Pick<
  Rule,
  "owner" | "library" | "active" | "blocking" | "nulls" | "saveFailedRows" | "settings"
>;
export type RuleOptions = RuleDefaults &
  Pick<Rule, "scope" | "title" | "description" | "points" | "per" | "isWeighted" | "onlyNulls">;

const UNSET: RuleDefaults = {
  owner: undefined,
  library: undefined,
  active: DEFAULTS.rule.active,
  blocking: DEFAULTS.rule.blocking,
  nulls: DEFAULTS.rule.nulls,
  saveFailedRows: DEFAULTS.rule.save_failed_rows,
  settings: [],
};

export function readRuleDefaults(fields: Fields, defaults = UNSET): RuleDefaults {
  return {
    owner: fields.line("owner") ?? defaults.owner,
    library: fields.line("library") ?? defaults.library,
    active: fields.boolean("active") ?? defaults.active,
    blocking: fields.boolean("blocking") ?? defaults.blocking,
    nulls: fields.keyword("nulls") ?? defaults.nulls,
    saveFailedRows: fields.boolean("save_failed_rows") ?? defaults.saveFailedRows,
    settings: withOwn(defaults.settings, fields.pairs("set")),
  };
}

/** A rule that sets `work_mem` must not lose the tenant that its dataset sets. */
function withOwn(inherited: Rule["settings"], own: Rule["settings"] | undefined): Rule["settings"] {
  if (!own) return inherited;
  const names = own.map(({ name }) => name.toLowerCase());
  return [...inherited.filter(({ name }) => !names.includes(name.toLowerCase())), ...own];
}

export function readRuleOptions(
  fields: Fields,
  defaults?: RuleDefaults,
  scope: Rule["scope"] = DEFAULTS.rule.scope,
): RuleOptions {
  const inherited = readRuleDefaults(fields, defaults);
  return {
    scope: fields.keyword("scope") ?? scope,
    title: fields.text("title"),
    description: fields.text("description"),
    points: fields.amount("points") ?? String(DEFAULTS.rule.points),
    per: readPer(fields) ?? DEFAULTS.rule.per.replace("%", ""),
    isWeighted: fields.byName.has("points") || fields.byName.has("per"),
    onlyNulls: fields.byName.has("nulls") ? inherited.nulls : "fail",
    ...inherited,
  };
}

function readPer(fields: Fields): string | undefined {
  const field = fields.get("per");
  if (!field) return undefined;
  const { text } = field.value;
  const share = parseNumber(text.replace(/\s?%$/, ""));
  const inRange = Number(share) > 0 && Number(share) <= 100;
  if (inRange && text.endsWith("%")) return share;
  const fixes = inRange ? [replaceWith(field.location, `${text}%`)] : undefined;
  return fields.findings.error(
    field.location,
    "bad-value",
    `"per" takes a percentage above 0% and up to 100%, such as 1%.`,
    fixes,
  );
}
