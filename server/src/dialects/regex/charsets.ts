/** Code points, as inclusive ranges. */
export type Range = readonly [first: number, last: number];

const LAST = 0x10ffff;
const SURROGATES: Range = [0xd800, 0xdfff];
/** No letter after this has another case. */
const LAST_CASED = 0x1e943;

/** From pairs of characters, each the ends of a range. */
function ranges(ends: string): Range[] {
  return Array.from({ length: ends.length / 2 }, (_, pair) => [
    ends.charCodeAt(pair * 2),
    ends.charCodeAt(pair * 2 + 1),
  ]);
}

export const DIGIT = ranges("09");
export const WORD = ranges("09AZ__az");
export const NEWLINE = ranges("\n\n");
/** Unicode's White_Space. */
export const SPACE = ranges(
  "\t\r  \x85\x85\xa0\xa0\u1680\u1680\u2000\u200a\u2028\u2029\u202f\u202f\u205f\u205f\u3000\u3000",
);

export const POSIX_CLASSES: ReadonlyMap<string, readonly Range[]> = new Map(
  Object.entries({
    alnum: ranges("09AZaz"),
    alpha: ranges("AZaz"),
    ascii: ranges("\0\x7f"),
    blank: ranges("\t\t  "),
    cntrl: ranges("\0\x1f\x7f\x7f"),
    digit: DIGIT,
    graph: ranges("!~"),
    lower: ranges("az"),
    print: ranges(" ~"),
    punct: ranges("!/:@[`{~"),
    space: SPACE,
    upper: ranges("AZ"),
    word: WORD,
    xdigit: ranges("09AFaf"),
  }),
);

export function merged(set: readonly Range[]): Range[] {
  const result: Range[] = [];
  for (const [first, last] of [...set].sort((a, b) => a[0] - b[0])) {
    const previous = result.at(-1);
    if (previous && first <= previous[1] + 1) result[result.length - 1] = [previous[0], Math.max(last, previous[1])];
    else result.push([first, last]);
  }
  return result;
}

/** Without the surrogates, which no text holds and no engine takes as the end of a range. */
export function complement(set: readonly Range[]): Range[] {
  const result: Range[] = [];
  let next = 0;
  for (const [first, last] of merged([...set, SURROGATES])) {
    if (first > next) result.push([next, first - 1]);
    next = last + 1;
  }
  return next > LAST ? result : [...result, [next, LAST]];
}

export function withBothCases(set: readonly Range[]): Range[] {
  const result = [...set];
  for (const [first, last] of set) {
    for (let point = first; point <= Math.min(last, LAST_CASED); point++) {
      const character = String.fromCodePoint(point);
      for (const other of [character.toLowerCase(), character.toUpperCase()]) {
        const otherPoint = other.codePointAt(0)!;
        if (otherPoint !== point && [...other].length === 1) result.push([otherPoint, otherPoint]);
      }
    }
  }
  return merged(result);
}

const properties = new Map<string, readonly Range[]>();

/** A Unicode property or script by name, or undefined when there is none. */
export function propertySet(name: string): readonly Range[] | undefined {
  const cached = properties.get(name);
  if (cached) return cached;
  const test = propertyTest(name) ?? propertyTest(`Script=${name}`);
  if (!test) return undefined;
  const points: Range[] = [];
  for (const [first, last] of complement([])) {
    for (let point = first; point <= last; point++) {
      if (test.test(String.fromCodePoint(point))) points.push([point, point]);
    }
  }
  properties.set(name, merged(points));
  return properties.get(name);
}

export function propertyTest(name: string): RegExp | undefined {
  try {
    return new RegExp(`\\p{${name}}`, "u");
  } catch {
    return undefined;
  }
}
