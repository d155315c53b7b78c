import { didYouMean } from "../../base/text/names";
import { listOf } from "../../base/text/prose";
import { EngineError, type NamedValue } from "../engine";

const SWITCH = { pattern: /^(on|off|true|false|yes|no|0|1)$/i, expected: "on or off" };

/** These change how one query runs, and none can write or lift a guard. SQLite itself ignores what it does not know. */
const ALLOWED = new Map([
  ["automatic_index", SWITCH],
  ["cache_size", { pattern: /^[+-]?\d{1,9}$/, expected: "a whole number" }],
  ["case_sensitive_like", SWITCH],
  ["cell_size_check", SWITCH],
  ["reverse_unordered_selects", SWITCH],
  ["temp_store", { pattern: /^(default|file|memory|0|1|2)$/i, expected: "default, file or memory" }],
]);

export function pragmasFor(settings: readonly NamedValue[] = []): string[] {
  return settings.map(({ name, value }) => {
    const allowed = ALLOWED.get(name.toLowerCase());
    if (!allowed) {
      const names = [...ALLOWED.keys()];
      const message = `${name} cannot be set on SQLite. A rule can set ${listOf(names)}.${didYouMean(name, names)}`;
      throw new EngineError("refused", message);
    }
    if (!allowed.pattern.test(value)) throw new EngineError("refused", `${name} takes ${allowed.expected}.`);
    return `PRAGMA ${name} = ${value}`;
  });
}
