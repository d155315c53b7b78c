import { writeName } from "../language/model/values";
import { type SettingDraft, writeBlock } from "../language/syntax/write";
import type { Proposal } from "./proposal";

/** A `dataset` block before it is written. */
export interface Draft {
  readonly name: string;
  /** The settings that say where the rows are. */
  readonly source: readonly SettingDraft[];
  readonly key?: readonly string[];
  readonly rules?: readonly Proposal[];
  /** Comments for the top and for the end. */
  readonly preface?: readonly string[];
  readonly notes?: readonly string[];
}

export function writeDraft({ name, source, key, rules = [], preface, notes }: Draft): string {
  const names = (columns: readonly string[] = []): string | false =>
    columns.length > 0 && columns.map(writeName).join(", ");
  const children = rules.map(({ name, evidence, each, use, warn, fail }) => ({
    above: [evidence],
    header: `rule ${name}`,
    settings: Object.entries({ each: names(each), use, warn, fail }),
  }));
  const settings = [...source, ["key", names(key)] as const];
  return `${writeBlock({ above: preface, header: `dataset ${name}`, settings, children, below: notes })}\n`;
}
