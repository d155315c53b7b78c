import type { Sql } from "./types";

/** Built-in templates are filed under this, which no path in a project can start with. */
export const BUILT_IN_PREFIX = "dqrule:/";

/** Whether SQL is that of a built-in template. */
export function isBuiltIn({ source }: Sql): boolean {
  return source.pieces[0]?.origin.file.startsWith(BUILT_IN_PREFIX) ?? false;
}
