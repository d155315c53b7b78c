import { type DialectName, DIALECTS } from ".";

interface Setting {
  readonly name: string;
  readonly value: string;
}

/** The settings that can change results. In the order of their names, so that two lists with the same effect are equal. */
export function resultSettings(settings: readonly Setting[], dialect: DialectName | undefined): Setting[] {
  const values = new Map(settings.map(({ name, value }) => [name.toLowerCase(), value]));
  return [...values]
    .filter(([name]) => dialect && DIALECTS[dialect].resultSettings.test(name))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => ({ name, value }));
}
