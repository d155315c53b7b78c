import type { Field, Fields } from "../language/model/fields";
import type { Measure } from "../language/model/types";
import { MEASURES } from "../measures";
import type { RulePlace } from "../measures/definition";

export function measureField(fields: Fields): Field | undefined {
  return [...fields.byName.values()].find(({ key }) => key.isMeasure);
}

export function readMeasure(fields: Fields, place: RulePlace): Measure | undefined {
  const name = measureField(fields)?.key.name;
  if (name === undefined) return undefined;
  for (const { key } of fields.byName.values()) {
    if (key.goesWith !== undefined && key.goesWith !== name)
      fields.reject(key.name, `"${key.name}" goes only with "${key.goesWith}", and this rule has "${name}".`);
  }
  const field = fields.get(name);
  const definition = MEASURES.find(({ keys }) => keys.some((key) => key.name === name));
  return field && definition?.read(field, fields, place);
}
