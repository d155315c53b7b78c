import type { Fields } from "./fields";
import type { KeyEntry } from "./key";
import type { Script } from "./types";

// prettier-ignore
export const SCRIPT_KEYS: readonly KeyEntry[] = [
  { name: "interpreter", type: "path", goesWith: "python", help: "The Python to run. Left out: `DQRULE_PYTHON`, then the project's `.venv`, then the one on PATH." },
  { name: "timeout", type: "duration", goesWith: "python", help: "How long the script may take. Left out, the connection's `timeout`, or `5m`." },
];

export function readScript(fields: Fields): Script | undefined {
  const field = fields.get("python");
  if (!field) return undefined;
  const setup = { interpreter: fields.line("interpreter"), timeoutMs: fields.timeoutMs() };
  const [, path] = /^([^\n]*?\.py)(?:\s+#.*)?$/i.exec(field.value.text) ?? [];
  if (path !== undefined) return { kind: "file", path, location: field.location, ...setup };
  return { kind: "inline", code: field.value, ...setup };
}
