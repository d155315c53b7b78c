import type { Field, Fields } from "../language/model/fields";
import type { Measure } from "../language/model/types";
import { MEASURES } from "../measures";
import type { RulePlace } from "../measures/definition";

export function measureField(fields: Fields): Field | undefined {
  for (const field of fields.byName.values()) if (field.key.isMeasure) return field;
  return undefined;
}

export function readMeasure(fields: Fields, place: RulePlace): Measure | undefined {
  const name = measureField(fields)?.key.name;
  if (name === undefined) return undefined;
  for (const { key, setting } of fields.byName.values()) {
    if (key.goesWith === undefined || key.goesWith === name) continue;
    const message = `"${key.name}" goes only with "${key.goesWith}", and this rule has "${name}".`;
    fields.findings.error(setting.key, "meaningless-key", message);
  }
  const field = fields.get(name);
  const definition = MEASURES.find(({ keys }) => keys.some((key) => key.name === name));
  return field && definition?.read(field, fields, place);
}
