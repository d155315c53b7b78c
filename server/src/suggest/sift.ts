import { writeName } from "../language/model/values";
import type { RuleResult } from "../run/report";
import type { Proposal } from "./proposal";

/** Keeps the rules that passed. The others may point at bad data, so they are named. */
export function sift(
  rules: readonly Proposal[],
  results: readonly RuleResult[],
  dataset: string,
): { kept: Proposal[]; notes: string[] } {
  const byId = new Map(results.map((result) => [result.id, result]));
  const notes: string[] = [];
  const passes = (id: string, use: string): boolean => {
    const result = byId.get(`${dataset}.${id}`);
    if (result?.outcome !== "pass") notes.push(`Left out ${use}: ${result?.message ?? "it could not run"}`);
    return result?.outcome === "pass";
  };
  const kept = rules.flatMap((rule) => {
    const each = rule.each?.filter((column) =>
      passes(
        `${rule.name}.${column}`,
        rule.use.replace("${column}", () => writeName(column)),
      ),
    );
    return (each ? each.length > 0 : passes(rule.name, rule.use)) ? [{ ...rule, each }] : [];
  });
  return { kept, notes };
}
