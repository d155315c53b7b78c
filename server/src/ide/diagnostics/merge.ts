import type { Diagnostic, Location } from "../../text/location";

/** In the order of the files, and without those that `each` or a template's rules found more than once. */
export function distinct(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const byKey = new Map(
    diagnostics.map((each) => [`${each.location.file} ${each.location.start} ${each.message}`, each]),
  );
  const order = ({ location: a }: Diagnostic, { location: b }: Diagnostic): number =>
    a.file === b.file ? a.start - b.start : a.file < b.file ? -1 : 1;
  return [...byKey.values()].sort(order);
}

/**
 * Moves the diagnostics that an engine gave for one text of a file to where they stand in a later one, so that they
 * do not flicker while it is asked again. Those that the change touched go.
 */
export function carryOver(
  diagnostics: readonly Diagnostic[],
  file: string,
  before: string,
  after: string,
): Diagnostic[] {
  if (before === after || diagnostics.length === 0) return [...diagnostics];
  const most = Math.min(before.length, after.length);
  let head = 0;
  while (head < most && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const shift = after.length - before.length;
  const move = (location: Location): Location[] => {
    if (location.file !== file || location.end < head) return [location];
    return location.start > before.length - tail
      ? [{ file, start: location.start + shift, end: location.end + shift }]
      : [];
  };
  return diagnostics.flatMap((diagnostic) =>
    move(diagnostic.location).map((location) => ({
      ...diagnostic,
      location,
      related: diagnostic.related?.flatMap((each) =>
        move(each.location).map((moved) => ({ ...each, location: moved })),
      ),
      fixes: diagnostic.fixes?.flatMap(({ title, edits }) => {
        const moved = edits.flatMap(({ location: at, text }) => move(at).map((to) => ({ location: to, text })));
        return moved.length === edits.length ? { title, edits: moved } : [];
      }),
    })),
  );
}
