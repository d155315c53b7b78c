import { chmodSync } from "node:fs";

const NOBODY = 65_534;

/** Does the work while a path under `root` may not be read. Root may read anything, so it works as another user. */
export function whileClosed<T>(root: string, closed: string, work: () => T): T {
  const isRoot = process.geteuid?.() === 0;
  chmodSync(root, 0o755);
  chmodSync(closed, 0o000);
  if (isRoot) process.seteuid?.(NOBODY);
  try {
    return work();
  } finally {
    if (isRoot) process.seteuid?.(0);
    chmodSync(closed, 0o755);
  }
}
