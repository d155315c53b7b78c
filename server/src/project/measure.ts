import { readTimeout } from "./connection";
import type { Field } from "./field";
import type { Fields } from "../language/model/fields";
import { readSql, type SqlContext } from "../language/model/sql";
import { readThreshold } from "../language/model/thresholds";
import type { Measure, Script } from "../language/model/types";

export function measureField(fields: Fields): Field | undefined {
  for (const field of fields.byName.values()) if (field.key.isMeasure) return field;
  return undefined;
}

export function readMeasure(fields: Fields, context: SqlContext): Measure | undefined {
  const { findings } = fields;
  const name = measureField(fields)?.key.name;
  for (const { key, setting } of fields.byName.values()) {
    if (name !== undefined && key.goesWith !== undefined && key.goesWith !== name) {
      findings.error(
        setting.key,
        "meaningless-key",
        `"${key.name}" goes only with "${key.goesWith}", and this rule has "${name}".`,
      );
    }
  }
  const field = name === undefined ? undefined : fields.get(name);
  if (!field) return undefined;
  switch (name) {
    case "expect":
    case "forbid":
      return { kind: "predicate", failsWhen: name === "forbid", predicate: readSql(field, context, findings)! };
    case "failed_rows":
      return {
        kind: name,
        query: readSql(field, context, findings)!,
        tested: readSql(fields.get("tested_rows"), context, findings),
      };
    case "metric":
      return { kind: name, metric: readSql(field, context, findings)! };
    case "age": {
      const column = fields.name(name);
      return column && { kind: name, column };
    }
    case "match": {
      const other = fields.name(name);
      const columns = fields.text("columns")?.toLowerCase() === "none" ? [] : fields.names("columns");
      return other && { kind: name, other, columns, tolerance: fields.amount("tolerance") };
    }
    case "outliers":
      return readOutliers(fields, field);
    case "python":
      return { kind: name, script: readScript(fields)! };
    default:
      return undefined;
  }
}

function readOutliers(fields: Fields, field: Field): Measure | undefined {
  const columns = field.value.text === "*" ? "*" : fields.names("outliers");
  const confidence = readThreshold(fields.get("confidence"), fields.findings);
  if (confidence?.unit === "duration") {
    fields.findings.error(
      fields.get("confidence")!.location,
      "threshold-form",
      "Confidence is a number from 0 to 100, as in < 10.",
    );
  }
  return columns && { kind: "outliers", columns, by: fields.names("by") ?? [], confidence };
}

export function readScript(fields: Fields): Script | undefined {
  const field = fields.get("python");
  if (!field) return undefined;
  const setup = { interpreter: fields.line("interpreter"), timeoutMs: readTimeout(fields) };
  const [, path] = /^([^\n]*?\.py)(?:\s+#.*)?$/i.exec(field.value.text) ?? [];
  if (path !== undefined) return { kind: "file", path, location: field.location, ...setup };
  return { kind: "inline", code: field.value, ...setup };
}
