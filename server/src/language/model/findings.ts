import { type Diagnostic, type Fix, type Location, replaceWith } from "../../base/text/location";
import { nearest } from "../../base/text/names";
import { listOf } from "../../base/text/prose";

/** Collects the diagnostics of one block. */
export class Findings {
  readonly all: Diagnostic[];

  constructor(initial: readonly Diagnostic[] = []) {
    this.all = [...initial];
  }

  get errors(): Diagnostic[] {
    return this.all.filter((diagnostic) => diagnostic.severity === "error");
  }

  /** Returns nothing, so that a reader can give up and report in one statement. */
  error(at: Location, code: string, message: string, fixes?: Fix[], wanted?: Diagnostic["wanted"]): undefined {
    this.all.push({ location: bare(at), severity: "error", code, message, fixes, wanted });
  }

  warning(at: Location, code: string, message: string, fixes?: Fix[]): void {
    this.all.push({ location: bare(at), severity: "warning", code, message, fixes });
  }

  /** Suggests the nearest name, with a fix; with none near, says `otherwise`. */
  misspelt(
    at: Location,
    code: string,
    message: string,
    name: string,
    known: Iterable<string>,
    otherwise = "",
  ): undefined {
    const meant = nearest(name, known);
    if (meant === undefined) return this.error(at, code, `${message} ${otherwise}`.trimEnd());
    return this.error(at, code, `${message} Did you mean ${meant}?`, [replaceWith(bare(at), meant)]);
  }

  /** For a word that must be one of a few. `what` is such as "a dialect". */
  notAmong(
    at: Location,
    code: string,
    word: string,
    what: string,
    known: readonly string[],
    advice = listOf(known),
  ): undefined {
    return this.misspelt(at, code, `"${word}" is not ${what}.`, word, known, `Use ${advice}.`);
  }
}

export function bare({ file, start, end }: Location): Location {
  return { file, start, end };
}
