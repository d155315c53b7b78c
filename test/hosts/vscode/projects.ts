import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Without the history of earlier runs. */
export function copyProject(from: string, to: string): void {
  cpSync(from, to, { recursive: true, filter: (path) => basename(path) !== ".dqrule" });
}

/** Tries until `check` stops throwing and gives something other than `false` or `undefined`. */
export async function eventually<T>(check: () => T | PromiseLike<T>): Promise<Exclude<T, false | undefined>> {
  const deadline = Date.now() + Number(process.env.DQRULE_UI_TIMEOUT ?? 90_000);
  for (;;) {
    try {
      const found = await check();
      if (found !== false && found !== undefined) return found as Exclude<T, false | undefined>;
      throw new Error(`Never came true: ${check}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}
