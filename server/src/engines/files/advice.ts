import { settle, unwrap } from "../../base/settled";
import { EngineError } from "../engine";
import { type ReaderOptions, readOptions } from "./options";
import { MalformedFile } from "./place";

/** A file can have several faults, as a title and no header. */
const MOST_STEPS = 3;

/** Gives what `attempt` does. If the file is malformed, the error offers only the choices with which `read` succeeds. */
export async function withTriedAdvice<Result>(
  attempt: Promise<Result>,
  options: ReaderOptions,
  read: (options: ReaderOptions) => Promise<unknown>,
): Promise<Result> {
  const first = await settle(attempt);
  if (!("error" in first && first.error instanceof MalformedFile)) return unwrap(first);
  const { error } = first;
  const laterFaults: EngineError[] = [];
  async function working(fault: MalformedFile, given: ReaderOptions, step: number): Promise<string[]> {
    const found: string[] = [];
    for (const choice of fault.choices) {
      const added = readOptions(choice, "csv");
      if (Object.keys(added).some((name) => name in given)) continue;
      const tried = { ...given, ...added };
      try {
        await read(tried);
        found.push(choice);
      } catch (next) {
        if (!(next instanceof EngineError) || next.code !== "source") throw next;
        laterFaults.push(next instanceof MalformedFile ? next.offering([]) : next);
        // An option that only moves the fault, or makes one, is no remedy.
        const isFurther = next instanceof MalformedFile && (next.isQuestion || next.place.line > error.place.line);
        const more = isFurther && step < MOST_STEPS ? await working(next, tried, step + 1) : [];
        found.push(...more.map((other) => `${choice}, ${other}`));
      }
    }
    return found;
  }
  const choices = await working(error, options, 1);
  // If every answer to the question meets another fault, as a ragged row further down, that fault is shown instead.
  throw (choices.length === 0 && error.isQuestion && laterFaults[0]) || error.offering(choices);
}
