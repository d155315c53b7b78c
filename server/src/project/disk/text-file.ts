import { lstatSync, statSync, type Stats } from "node:fs";

export const UTF_16 = "is UTF-16, which `>` writes in Windows PowerShell. Save it as UTF-8.";

/** No text has a zero byte but UTF-16, where every ASCII character has one. */
export function isUtf16(bytes: Buffer): boolean {
  return bytes.includes(0);
}

/** Undefined when nothing is at the path. Throws for a link to nothing, which is not the same as no file. */
export function statThroughLink(path: string): Stats | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats && lstatSync(path, { throwIfNoEntry: false }))
    throw new Error("it is a link to something that is not there.");
  return stats;
}
