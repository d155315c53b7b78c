import type { Fields } from "../language/model/fields";
import { contains } from "../language/model/findings";
import type { Name, Rule, Template } from "../language/model/types";
import { measureField } from "./measure";

const FAILING_NULL = ["not_null", "not_blank", "complete_rows", "primary_key"];
/** Besides those in the folders `completeness` and `schema`. */
const EXPECTING_NULL = ["exactly_one_of", "at_most_one_of", "null_count", "null_share", "accepted_when"];

/** The column arguments whose NULL a template lets pass, where its rule's own `nulls` asks for more. */
export function readNullColumns(fields: Fields, uses: Rule["uses"]): Name[] {
  const [nulls, measure, template] = [fields.get("nulls"), measureField(fields), uses.at(-1)?.template];
  if (!nulls || !measure || !template || nulls.value.text.toLowerCase() === "pass") return [];
  if (contains(template.block.location, nulls.location)) return [];
  if (template.builtIn && FAILING_NULL.includes(template.name)) return [];
  const isCondition = measure.key.type === "predicate";
  const names = [...measure.bindings].flatMap(([parameter, argument]) => {
    if ((argument.type !== "column" && argument.type !== "columns") || argument.home?.table) return [];
    // A project's condition that does not guard a column is NULL by itself where that column matters.
    const isLetPass = template.builtIn
      ? letsPass(template, parameter)
      : !isCondition || guards(measure.value.text, argument.type === "column" ? parameter : "item");
    return !isLetPass ? [] : argument.type === "column" ? argument.name : argument.names;
  });
  if (names.length === 0 && template.builtIn) {
    const message = `"nulls" would change nothing in ${template.name}. Remove it, and test for NULL in a rule with not_null.`;
    fields.reject("nulls", message);
  }
  return names;
}

function letsPass({ name, folder }: Template, parameter: string): boolean {
  if (folder === "completeness") return parameter === "when";
  return folder !== "schema" && !EXPECTING_NULL.includes(name);
}

function guards(sql: string, parameter: string): boolean {
  const guard = /\$\{([^{}]+)\}\s+IS\s+(?:NULL\s+OR|NOT\s+NULL\s+AND)\b|coalesce\(\s*\$\{([^{}]+)\}/gi;
  return [...sql.matchAll(guard)].some(([, tested, filled]) => (tested ?? filled) === parameter);
}
