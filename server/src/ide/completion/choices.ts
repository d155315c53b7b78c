import { type Key, keywordsOf } from "../../language/model/key";
import { METHODS } from "../../language/model/keywords";
import type { Rule } from "../../language/model/types";
import { type Block, settingNamed } from "../../language/syntax/tree";
import { hasFailedRows } from "../../project/judging";
import { CHECK_HELP } from "../help";
import type { Item } from "./items";
import { checkOf } from "./keys";

/** A key's fixed values. `check` and `verify` get only those that fit the other. */
export function choiceItems(key: Key, block: Block): Item[] {
  const other = (name: string): string | undefined =>
    settingNamed(block, name) && checkOf({ ...block, settings: [settingNamed(block, name)!] });
  if (key.name === "verify") {
    const methods = METHODS.filter(({ check }) => check === (other("check") ?? check));
    return methods.map(({ name, check, help }) => ({ label: name, kind: "value", origin: check, documentation: help }));
  }
  const values = key.name === "check" && other("verify") ? [other("verify")!] : keywordsOf(key);
  return values.map((label) => ({
    label,
    kind: "value",
    origin: label === String(key.default) ? "default" : undefined,
    documentation: key.name === "check" ? CHECK_HELP[label] : undefined,
  }));
}

/** Examples of the forms that this rule's method and measure take. */
export function thresholdsFor(key: Key, block: Block, rule: Rule | undefined): readonly string[] {
  if (key.examples) return key.examples;
  const verify = settingNamed(block, "verify")?.value.text.toLowerCase() ?? rule?.judging.verify;
  const form = METHODS.find(({ name }) => name === verify)?.thresholds ?? "any";
  if (form === "none") return [];
  if (form === "deviations") return ["> 2", "> 3"];
  if (form === "percent" || checkOf(block) === "fluctuation") return ["> 10%", "> 25%", "> 50%"];
  const { measure } = rule ?? {};
  if (measure?.unit === "seconds") return ["> 1h", "> 24h", "> 7d"];
  if (measure && !hasFailedRows(measure)) return ["> 100", "< 1", "= 0", "!= 0", "outside 10..20", "between 10..20"];
  return measure?.countsTested === false ? ["> 0", "> 10"] : ["> 0", "> 10", "> 1%", "> 5%"];
}
