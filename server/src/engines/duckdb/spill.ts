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

process.once("exit", () => inUse.forEach(remove));

/** Where DuckDB puts what does not fit in memory. Only this user can read it. */
export class SpillFolder {
  private static hasSwept = false;
  readonly path = mkdtempSync(cached(prefixes, tmpdir(), watchedPrefix));

  constructor() {
    inUse.add(this.path);
    if (!SpillFolder.hasSwept) sweep();
    SpillFolder.hasSwept = true;
  }

  remove(): void {
    inUse.delete(this.path);
    remove(this.path);
  }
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
      if (Date.now() - statSync(path).mtimeMs > STALE_MS) remove(path);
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

function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // Windows keeps a file that is still open. A later sweep takes it.
  }
}
