import { type Block, pathAt, type SyntaxTree } from "../syntax/tree";
import type { Diagnostic } from "../text/location";

/** What can follow from a setting that is not there. */
const KNOCK_ON =
  /^(missing-(key|measure|threshold|method|connection|table)|threshold-form|meaningless-key|unknown-variable)$/;

/** A half-typed line is a setting that is not there yet. Until it is whole, it alone is marked and not what it lacks. */
export function withoutKnockOn(diagnostics: Diagnostic[], tree: SyntaxTree): Diagnostic[] {
  // On the way to `rules:` a line reads as the header of a rule with no name.
  const parentOf = ({ code, location }: Diagnostic): Block | undefined =>
    code === "unexpected-line" || code === "missing-value"
      ? pathAt(tree, location.start).at(-1)
      : code === "misplaced-block"
        ? pathAt(tree, location.start).at(-2)
        : undefined;
  const broken = new Set(diagnostics.flatMap((diagnostic) => parentOf(diagnostic) ?? []));
  if (broken.size === 0) return diagnostics;
  return diagnostics.filter(({ code, message, location }) => {
    const path = pathAt(tree, location.start);
    if (code === "unfinished-day") return !path.some((block) => broken.has(block));
    return !broken.has(path.at(-1)!) || !(KNOCK_ON.test(code) || message.startsWith("date: latest needs"));
  });
}
