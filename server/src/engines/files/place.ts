import { grouped } from "../../text/prose";
import { EngineError } from "../engine";

/** What rows are read from, as messages name it. */
export interface Origin {
  /** A path from the root, or a dataset's name. */
  readonly label: string;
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

/** The error for a file that no query can read. */
export function malformed(place: Place, cause: string, suggestedOptions: readonly string[] = []): EngineError {
  const message = `${placeText(place)}: ${cause}${advice(suggestedOptions)}`;
  return new EngineError("source", message, suggestedOptions.length > 0 ? { suggestedOptions } : {});
}
