import type { Diagnostic } from "../base/text/location";
import { type Block, pathAt, type SyntaxTree } from "../language/syntax/tree";

/** What can follow from a setting that is not there. */
const KNOCK_ON =
  /^(missing-(key|measure|threshold|method|connection|table)|threshold-form|meaningless-key|unknown-variable|unused-each)$/;

/** While a line is half typed, as `expe`, only that line is marked, and its rule is not said to lack a measure. */
export function withoutKnockOn(diagnostics: Diagnostic[], tree: SyntaxTree): Diagnostic[] {
  const blocksWith = (codes: readonly string[], depth = -1): (Block | undefined)[] =>
    diagnostics
      .filter(({ code }) => codes.includes(code))
      .map(({ location }) => pathAt(tree, location.start).at(depth));
  // On the way to `rules:` a line reads as the header of a rule with no name.
  const broken = new Set([...blocksWith(["unexpected-line", "missing-value"]), ...blocksWith(["misplaced-block"], -2)]);
  const withBadValue = new Set(blocksWith(["bad-value"]));
  return diagnostics.filter(({ code, location, wanted }) => {
    const path = pathAt(tree, location.start);
    if ((code === "missing-key" || code === "missing-table") && broken.has(path[0])) return false;
    if (code === "unfinished-day") return !broken.has(path[0]) && !withBadValue.has(path[0]);
    return !broken.has(path.at(-1)) || !(KNOCK_ON.test(code) || wanted?.key === "partition");
  });
}
