import { grouped } from "../../base/text/prose";
import { EngineError, type EngineErrorDetails } from "../engine";

/** What rows are read from, as messages name it. */
export interface Origin {
  /** A path from the root, or a dataset's name. */
  readonly label: string;
  /** The path from the root, where `label` says more than that. */
  readonly file?: string;
  readonly unit: "line" | "row" | "object";
}

export interface Place {
  readonly origin: Origin;
  /** From 1. */
  readonly line: number;
}

export function placeText({ origin, line }: Place): string {
  return `${origin.label}, ${origin.unit} ${grouped(line)}`;
}

/** The sentence that offers `options`, one for each choice. */
export function advice(choices: readonly string[]): string {
  return choices.length === 0 ? "" : ` Set \`options: ${choices.join("` or `options: ")}\`.`;
}

/** The details of an error that offers these `options`. */
export function adviceDetails(choices: readonly string[], origin?: Origin): EngineErrorDetails {
  const advised = choices.map((value) => ({ key: "options", value }));
  return choices.length === 0 ? {} : { suggestedOptions: choices, advised, file: origin?.file ?? origin?.label };
}

/** The error for a file that no query can read. Each of its choices is `options` that might mend that. */
export class MalformedFile extends EngineError {
  constructor(
    readonly place: Place,
    private readonly fault: string,
    readonly choices: readonly string[] = [],
    /** The file may be sound: the user only has to say how to read it. */
    readonly isQuestion = false,
  ) {
    super("source", `${placeText(place)}: ${fault}${advice(choices)}`, adviceDetails(choices, place.origin));
  }

  offering(choices: readonly string[]): MalformedFile {
    return new MalformedFile(this.place, this.fault, choices, this.isQuestion);
  }
}
