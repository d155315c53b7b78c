import { isByOrder } from "../expressions/shape";
import type { Trap } from "../expressions/tree";

/** `0 <= x <= 50` compares a truth, 0 or 1, with 50. We refuse it, but not `x > 0 = flag`, where that is meant. */
export const chains: Trap = (node, tree) => {
  const [left, last] = node.parts;
  const middle = left?.parts[1];
  if (left?.form !== "comparison" || !middle || !last) return undefined;
  const isRange = [node, left].every((each) => isByOrder(each) && each.name !== "between");
  const isRun = [node, left].every(({ name }) => name === "=") && [middle, last].every(({ form }) => form === "name");
  if (!(isRange || (isRun && tree.kindOf(middle) === tree.kindOf(last))) || tree.kindOf(last) === "boolean")
    return undefined;
  if (middle.form === "operator" && /^(\|\||&&)$/.test(middle.name))
    throw tree.error(node, `Here ${middle.name} does not join conditions. Write OR or AND between the comparisons.`);
  const both = `${tree.textOf(left)} AND ${tree.textOf({ start: middle.start, end: node.end })}`;
  throw tree.error(node, `SQL does not chain comparisons. Write ${both}${isRange ? ", or use BETWEEN" : ""}.`);
};
