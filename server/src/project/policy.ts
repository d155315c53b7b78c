import { BUILT_IN_PREFIX } from "../language/model/built-in";
import type { Field } from "../language/model/fields";
import type { Findings } from "../language/model/findings";
import { holdsSql } from "../language/model/key";
import type { FilePolicy } from "../language/model/types";
import { isName } from "../language/model/values";

export interface CodePolicy {
  readonly allowsSql: FilePolicy;
  readonly allowsPython: FilePolicy;
}

/** Enforces `custom_rules`. What counts is the file where each setting is written, so trusted templates serve anyone. */
export function checkOwnCode(fields: Iterable<Field>, policy: CodePolicy, findings: Findings): void {
  for (const { key, value, setting } of fields) {
    const { file } = setting.key;
    if (file.startsWith(BUILT_IN_PREFIX)) continue;
    if (key.type === "python" || key.goesWith === "python") {
      if (policy.allowsPython(file)) continue;
      const message = `Python can reach anything, so it needs a file that custom_rules allows for the project and every connection, and ${file} is not one.`;
      findings.error(setting.key, "custom-rules", message);
    } else if (holdsSql(key) || key.type === "pairs") {
      if ((key.type === "partition" && isName(value.text)) || policy.allowsSql(file)) continue;
      const message = `custom_rules does not let ${file} send its own "${key.name}" to this source. Use a template, or move this to a file that is allowed.`;
      findings.error(setting.key, "custom-rules", message);
    }
  }
}
