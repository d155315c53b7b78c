import type { Diagnostic, Location } from "../../base/text/location";

/**
 * Moves the diagnostics that an engine gave for one text of a file to where they stand in a later one, so that they do
 * not flicker while it is asked again. Those that the change touched go, and so do fixes that rest on other text.
 */
export function carryOver(diagnostics: readonly Diagnostic[], before: string, after: string): Diagnostic[] {
  if (diagnostics.length === 0) return [];
  const most = Math.min(before.length, after.length);
  let head = 0;
  while (head < most && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return diagnostics.flatMap((diagnostic) => {
    const { file, start, end } = diagnostic.location;
    const isAbove = before === after || end < head;
    if (!isAbove && start <= before.length - tail) return [];
    const shift = isAbove ? 0 : after.length - before.length;
    const location = { file, start: start + shift, end: end + shift };
    const isOwnWord = (at: Location): boolean => at.file === file && at.start === start && at.end === end;
    const fixes = diagnostic.fixes
      ?.filter(({ edits }) => edits.length === 1 && isOwnWord(edits[0]!.location))
      .map(({ title, edits }) => ({ title, edits: [{ location, text: edits[0]!.text }] }));
    return { ...diagnostic, location, fixes };
  });
}
