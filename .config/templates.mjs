import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";

const SERVER = join(import.meta.dirname, "../server");

/** Writes the built-in templates into the one generated file that the sources import. */
export function embedTemplates() {
  const folder = join(SERVER, "templates");
  const paths = readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(".dqrule"));
  const templates = paths.sort().map((path) => [path.replaceAll(sep, "/"), readFileSync(join(folder, path), "utf8")]);
  writeFileSync(join(SERVER, "src/embedded.json"), JSON.stringify({ templates }));
}
