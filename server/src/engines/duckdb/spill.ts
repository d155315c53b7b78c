import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cached } from "../../base/text/groups";
import { removeAfterExit } from "./janitor";

const NAME = /^dqrule-spill-(\d+)-/;
const STALE_MS = 3_600_000;
const inUse = new Set<string>();
const prefixes = new Map<string, string>();

process.once("exit", () => inUse.forEach(removeSpillFolder));

/** Where DuckDB puts what does not fit in memory. Only this user can read it. */
export function makeSpillFolder(): string {
  if (prefixes.size === 0) sweep();
  const path = mkdtempSync(cached(prefixes, tmpdir(), watchedPrefix));
  inUse.add(path);
  return path;
}

function watchedPrefix(): string {
  const prefix = join(tmpdir(), `dqrule-spill-${process.pid}-${randomUUID()}-`);
  removeAfterExit(prefix);
  return prefix;
}

/** Removes what a power cut left. The wait covers a container that shares the folder but not the process ids. */
function sweep(): void {
  try {
    for (const name of readdirSync(tmpdir())) {
      const pid = NAME.exec(name)?.[1];
      if (pid === undefined || isRunning(Number(pid))) continue;
      const path = join(tmpdir(), name);
      if (Date.now() - statSync(path).mtimeMs > STALE_MS) removeSpillFolder(path);
    }
  } catch {
    // Another process is sweeping too, or the folder cannot be listed.
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

export function removeSpillFolder(path: string): void {
  inUse.delete(path);
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // Windows keeps a file that is still open. A later sweep takes it.
  }
}
