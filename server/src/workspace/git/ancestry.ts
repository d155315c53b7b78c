// Which block of an earlier version became this one. git follows lines within a file, but not into another.
import type { Block, SyntaxTree } from "../../language/syntax/tree";

export interface Placed {
  readonly tree: SyntaxTree;
  readonly block: Block;
}

const LEAST_LIKENESS = 0.6;

/** The block of the same name, else the likeliest of those whose names are gone. The trees are the changed files. */
export function ancestorOf(
  wanted: Placed,
  earlier: readonly SyntaxTree[],
  later: readonly SyntaxTree[],
): Placed | undefined {
  const { kind } = wanted.block;
  const namesake = namesakeIn(earlier, wanted);
  if (namesake) return namesake;
  const remaining = new Set(blocksIn(later, kind).map(nameOf));
  return blocksIn(earlier, kind)
    .filter((each) => !remaining.has(nameOf(each)) && likeness(each, wanted) >= LEAST_LIKENESS)
    .sort((a, b) => likeness(b, wanted) - likeness(a, wanted))[0];
}

export function namesakeIn(trees: readonly SyntaxTree[], wanted: Placed): Placed | undefined {
  return blocksIn(trees, wanted.block.kind).find((each) => nameOf(each) === nameOf(wanted));
}

function blocksIn(trees: readonly SyntaxTree[], kind: Block["kind"]): Placed[] {
  return trees.flatMap((tree) => tree.blocks.filter((block) => block.kind === kind).map((block) => ({ tree, block })));
}

function nameOf({ block }: Placed): string {
  return block.name?.text ?? "";
}

export function linesOf({ tree, block: { location } }: Placed): string[] {
  return tree.text.slice(location.start, location.end).split(/\r?\n/);
}

/** Each line after a space, `+` or `-`. */
export function patchBetween(earlier: Placed, later: Placed): string {
  const old = linesOf(earlier);
  const lines = linesOf(later);
  const patch: string[] = [];
  const removeUpTo = (end: number): unknown => patch.push(...old.splice(0, end).map((line) => `-${line}`));
  for (const [index, line] of lines.entries()) {
    const firstKept = old.findIndex((each) => lines.includes(each, index));
    removeUpTo(old.includes(line) ? old.indexOf(line) : firstKept < 0 ? old.length : firstKept);
    patch.push(old[0] === line ? ` ${old.shift()}` : `+${line}`);
  }
  removeUpTo(old.length);
  return patch.join("\n");
}

/** The share of their lines that two blocks have in common, their own names aside. */
function likeness(one: Placed, other: Placed): number {
  const names = [nameOf(one), nameOf(other)];
  const nameless = (placed: Placed): string[] =>
    linesOf(placed).map((line) =>
      line.trim().replace(/[\p{L}\p{N}_-]+/gu, (word) => (names.includes(word) ? "" : word)),
    );
  const [own, others] = [nameless(one), nameless(other)];
  return own.filter((line) => others.includes(line)).length / Math.max(own.length, others.length);
}
