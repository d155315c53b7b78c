import { writeName } from "../language/model/values";
import type { Proposal } from "./proposal";

/** A `dataset` block before it is written. */
export interface Draft {
  readonly name: string;
  /** The lines that say where the rows are. */
  readonly source: readonly string[];
  readonly key?: readonly string[];
  readonly rules?: readonly Proposal[];
  /** Comments for the top and for the end. */
  readonly preface?: readonly string[];
  readonly notes?: readonly string[];
}

export function writeDraft({ name, source, key = [], rules = [], preface = [], notes = [] }: Draft): string {
  const comment = (text: string): string => `# ${text.replace(/\s+/g, " ")}`;
  const names = (columns: readonly string[]): string => columns.map(writeName).join(", ");
  const body = [
    ...source,
    ...(key.length > 0 ? [`key: ${names(key)}`] : []),
    ...rules.flatMap(({ name, evidence, each, use, thresholds = [] }) => [
      "",
      comment(evidence),
      `rule ${name}`,
      ...[...(each ? [`each: ${names(each)}`] : []), `use: ${use}`, ...thresholds].map((line) => `  ${line}`),
    ]),
    ...(notes.length > 0 ? ["", ...notes.map(comment)] : []),
  ];
  return [...preface.map(comment), `dataset ${name}`, ...body.map((line) => line && `  ${line}`), ""].join("\n");
}
