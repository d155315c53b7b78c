import { dirname, join } from "node:path";

/** A file that the build puts in `dist`. The package finds itself by name, from source, npm or a .vsix alike. */
export function distPath(name: string): string {
  return join(dirname(require.resolve("dqrule/package.json")), "dist", name);
}
