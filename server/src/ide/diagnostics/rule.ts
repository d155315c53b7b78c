import { UserError } from "../../base/errors";
import { contains, type Diagnostic, type Location } from "../../base/text/location";
import { counted } from "../../base/text/prose";
import { BUILT_IN_PREFIX } from "../../language/model/built-in";
import { bare } from "../../language/model/findings";
import type { Rule } from "../../language/model/types";
import { type Column, isNumeric } from "../../language/sql/catalog";
import { settingNamed } from "../../language/syntax/tree";
import { MEASURE_KEYS } from "../../project/keys";
import { onRule } from "../../project/rule";

/** Where a fault of the rule goes when it has no word of its own. */
export function measureLocation({ block, location }: Rule): Location {
  const setting = settingNamed(block, ...MEASURE_KEYS);
  return setting ? (setting.value.locate() ?? bare(setting.key)) : location;
}

/** A fault that was written in a template is shown on the rule, and on its word too unless the template is built in. */
export function placeOnRule(diagnostic: Diagnostic, rule: Rule): Diagnostic[] {
  const { location } = diagnostic;
  if (!rule.uses.some(({ template }) => contains(template.block.location, location))) return [diagnostic];
  const onUse = onRule(diagnostic, rule);
  if (location.file.startsWith(BUILT_IN_PREFIX)) return [onUse];
  const related = [{ location: onUse.location, message: `The rule ${rule.id}` }];
  return [
    { ...diagnostic, related },
    { ...onUse, fixes: diagnostic.fixes },
  ];
}

export function compileDiagnostic(error: Error, fallback: Location): Diagnostic {
  const own = error instanceof UserError ? error : undefined;
  const code = own?.code === "unknown-table" || own?.code === "unknown-column" ? own.code : "sql-error";
  const location = bare(own?.location ?? fallback);
  return { location, severity: "error", code, message: error.message, fixes: own?.details.fixes };
}

/** For SQL that must give one number. */
export function shapeDiagnostic(columns: readonly Column[], location: Location): Diagnostic[] {
  const [first] = columns;
  if (columns.length === 1 && (isNumeric(first!.kind) || first!.kind === "other")) return [];
  const gives = columns.length === 1 ? first!.type : counted(columns.length, "column");
  return [
    { location, severity: "error", code: "not-a-number", message: `This must give one number, but it gives ${gives}.` },
  ];
}
