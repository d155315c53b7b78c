import { UserError } from "../../base/errors";
import {
  complement,
  DIGIT,
  NEWLINE,
  POSIX_CLASSES,
  propertySet,
  propertyTest,
  type Range,
  SPACE,
  WORD,
} from "./charsets";

/** One character out of a set. Unicode's general categories stay by name, as most engines know them. */
export interface CharacterSet {
  readonly ranges: readonly Range[];
  readonly categories: readonly string[];
  readonly negated: boolean;
}

export type Piece =
  | ({ readonly type: "set" } & CharacterSet)
  | { readonly type: "repeat"; readonly min: number; readonly max: number }
  | { readonly type: "start" | "end" | "boundary" | "notBoundary" }
  /** Written alike by every engine that has it. */
  | { readonly type: "plain" | "backtracking"; readonly text: string };

const CONTROLS: Readonly<Record<string, string>> = { t: "\t", n: "\n", r: "\r", f: "\f", v: "\v", 0: "\0" };
const SHORTHANDS: Readonly<Record<string, readonly Range[]>> = { d: DIGIT, w: WORD, s: SPACE };

function setOf(ranges: readonly Range[], negated = false): CharacterSet {
  return { ranges, categories: [], negated };
}

function asSet(member: number | CharacterSet): CharacterSet {
  return typeof member === "number" ? setOf([[member, member]]) : member;
}

export function patternError(reason: string): UserError {
  return new UserError("invalid", `The pattern is not a valid regular expression: ${reason}.`);
}

/** Reads the syntax that Perl, Python, Java and JavaScript share. */
export function readPattern(pattern: string): Piece[] {
  let at = 0;

  function take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = at;
    const found = token.exec(pattern);
    if (found) at = token.lastIndex;
    return found;
  }

  function property(name: string, negated: boolean): CharacterSet {
    if (!negated && /^[LMNPSZ][a-z]?$|^C[cf]$/.test(name) && propertyTest(name)) {
      return { ranges: [], categories: [name], negated };
    }
    const ranges = propertySet(name);
    if (!ranges) throw patternError(`Unicode has no property ${name}`);
    return setOf(negated ? complement(ranges) : ranges);
  }

  /** A code point, or the set that an escape stands for. */
  function member(): number | CharacterSet {
    const hex = take(/\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|[xu]\{([\da-fA-F]{1,6})\})/y);
    if (hex) {
      const point = parseInt(hex[1] ?? hex[2] ?? hex[3]!, 16);
      if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) throw patternError(`${hex[0]} is no character`);
      return point;
    }
    const named = take(/\\([pP])(?:\{([\w=]+)\}|([A-Z]))/y);
    if (named) return property(named[2] ?? named[3]!, named[1] === "P");
    const [, escape, character = ""] = take(/(\\?)([^]?)/uy)!;
    if (character === "") throw patternError(escape ? "it ends in a backslash" : "a [ is not closed");
    if (!escape || !/[A-Za-z\d]/.test(character)) return character.codePointAt(0)!;
    const shorthand = SHORTHANDS[character.toLowerCase()];
    if (shorthand) return setOf(character in SHORTHANDS ? shorthand : complement(shorthand));
    if (character in CONTROLS) return CONTROLS[character]!.charCodeAt(0);
    throw patternError(`engines do not agree on \\${character}`);
  }

  function classPart(): CharacterSet {
    const posix = take(/\[:(\w+):\]/y);
    if (posix) {
      const ranges = POSIX_CLASSES.get(posix[1]!);
      if (!ranges) throw patternError(`there is no class ${posix[0]}`);
      return setOf(ranges);
    }
    const first = member();
    if (typeof first !== "number" || !take(/-(?!\]|\\[dwspDWSP])/y)) return asSet(first);
    const last = member();
    if (typeof last !== "number" || last < first) throw patternError("a range in [ ] runs backwards");
    return setOf([[first, last]]);
  }

  function characterClass(negated: boolean): CharacterSet {
    const parts = [classPart()];
    while (!take(/\]/y)) parts.push(classPart());
    return { ranges: parts.flatMap((p) => p.ranges), categories: parts.flatMap((p) => p.categories), negated };
  }

  function piece(): Piece {
    // Whether a repeat is lazy changes what it matches, but never whether the pattern does.
    const repeat = take(/(?:([*+?])|\{(?=,?\d)(\d*)(,?)(\d*)\})\??/y);
    if (repeat) {
      const [, sign, min, comma, max] = repeat;
      if (sign) return { type: "repeat", min: sign === "+" ? 1 : 0, max: sign === "?" ? 1 : Infinity };
      return { type: "repeat", min: Number(min), max: comma ? Number(max || Infinity) : Number(min) };
    }
    if (take(/\^|\\A/y)) return { type: "start" };
    if (take(/\$|\\[zZ]/y)) return { type: "end" };
    if (take(/\\b/y)) return { type: "boundary" };
    if (take(/\\B/y)) return { type: "notBoundary" };
    const backtracking = take(/\(\?<?[=!]|\\[1-9]/y);
    if (backtracking) return { type: "backtracking", text: backtracking[0] };
    if (take(/\(\?P?<\w+>/y)) return { type: "plain", text: "(" };
    const plain = take(/\(\?:|\((?!\?)|[)|]/y);
    if (plain) return { type: "plain", text: plain[0] };
    const unknown = take(/\(\?.?/uy);
    if (unknown) throw patternError(`engines do not agree on ${unknown[0]}; the only flag is (?i), at the start`);
    if (take(/\./y)) return { type: "set", ...setOf(NEWLINE, true) };
    const opening = take(/\[(\^?)/y);
    return { type: "set", ...(opening ? characterClass(opening[1] === "^") : asSet(member())) };
  }

  const pieces: Piece[] = [];
  while (at < pattern.length) pieces.push(piece());
  return pieces;
}
