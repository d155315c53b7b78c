import { FileChanged } from "./pages/file";

const OPTIMIZED_AFTER_MS = 700;
const OPTIMIZED_AFTER_CPU_MS = 1_300;
const WORTH_RESTARTING_BELOW = 1 / 4;

/** Not a change to the file, but it too runs the query again. */
export class WarmedUp extends FileChanged {}

let isWarm = false;

/**
 * V8 optimizes hot WebAssembly in the background, but a call that is under way keeps its slow code, and a whole scan is
 * one call of SQLite's interpreter. So a thread's first long scan starts over once the fast code should be ready.
 * Gives the check to make as the file is read.
 */
export function warmUpCheck(): (shareRead: number) => void {
  // `performance` would take milliseconds to load, and a small run comes here too.
  const [started, cpuBefore] = [Date.now(), process.cpuUsage()];
  return (shareRead) => {
    if (isWarm || Date.now() - started < OPTIMIZED_AFTER_MS) return;
    const { user, system } = process.cpuUsage(cpuBefore);
    if ((user + system) / 1000 < OPTIMIZED_AFTER_CPU_MS) return;
    isWarm = true;
    if (shareRead < WORTH_RESTARTING_BELOW) throw new WarmedUp();
  };
}
