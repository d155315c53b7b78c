import { EngineError } from "../../engine";
import { readOptions, type ReaderOptions } from "../options";
import { MalformedFile } from "../place";

/** A file can have several faults, as a title and no header. */
const MOST_OPTIONS = 3;

type Reader = (options: ReaderOptions) => Promise<unknown>;

/** The error to show: it offers only the choices with which `read` goes through the whole file. */
export async function withTriedAdvice(
  error: MalformedFile,
  options: ReaderOptions,
  read: Reader,
): Promise<EngineError> {
  const laterFaults: EngineError[] = [];
  const working = async (choices: readonly string[], given: ReaderOptions, depth: number): Promise<string[]> => {
    const found: string[] = [];
    for (const choice of choices) {
      const tried = { ...given, ...readOptions(choice, "csv") };
      if (JSON.stringify(tried) === JSON.stringify(given)) continue;
      try {
        await read(tried);
        found.push(choice);
      } catch (fault) {
        if (!(fault instanceof EngineError) || fault.kind !== "source") throw fault;
        laterFaults.push(fault instanceof MalformedFile ? fault.offering([]) : fault);
        // An option that only moves the fault, or makes one, is no remedy.
        const isNext =
          fault instanceof MalformedFile &&
          depth < MOST_OPTIONS &&
          (fault.isQuestion || fault.place.line > error.place.line);
        const more = isNext ? await working(fault.choices, tried, depth + 1) : [];
        found.push(...more.map((other) => `${choice}, ${other}`));
      }
    }
    return found;
  };
  const choices = await working(error.choices, options, 1);
  const sizeOf = (choice: string): number => Object.keys(readOptions(choice, "csv")).length;
  const simplest = choices.toSorted((a, b) => sizeOf(a) - sizeOf(b));
  // A question has no use while the file is broken whatever the answer.
  return (choices.length === 0 && error.isQuestion && laterFaults[0]) || error.offering(simplest);
}
