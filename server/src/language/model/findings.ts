import { type Diagnostic, type Fix, type Location, replaceWith } from "../../base/text/location";
import { nearest } from "../../base/text/names";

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
}

export function bare({ file, start, end }: Location): Location {
  return { file, start, end };
}

export function contains(outer: Location, inner: Location): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}
