import type { DialectName } from "../dialects";
import { writeArgument } from "../language/model/arguments";
import { statementTokens } from "../language/model/sql";
import type { Sql } from "../language/model/types";
import { codeTokens, type Token } from "../language/sql/tokens";

/** A fragment reduced to what it says: no layout, comments or letter case, and its parameters filled in. */
export interface Fragment {
  /** Dates and `${tableName}` stay as they are written. */
  readonly words: readonly string[];
  /** The arguments that it mentions, as `name=value`. One that only a threshold uses is not among them. */
  readonly arguments: readonly string[];
}

/** What to put in the place of some names. */
interface StandIns {
  /** By where a word starts in the fragment. */
  readonly words: ReadonlyMap<number, string | undefined>;
  /** For a table that is an argument. */
  table(name: string): string | undefined;
}

export function fragmentOf({ source, bindings }: Sql, dialect: DialectName | undefined, standIns?: StandIns): Fragment {
  const mentioned = new Set<string>();
  const argument = (name: string): string => {
    const given = bindings.get(name)!;
    const table = given.type === "table" ? given.table.parts.at(-1) : undefined;
    const value = (table && standIns?.table(table.text)) ?? writeArgument(given);
    if (given.type !== "null") mentioned.add(`${name}=${value}`);
    return value;
  };
  const words: string[] = [];
  const read = (tokens: readonly Token[], offset: number, isInMacro: boolean): void => {
    for (const { kind, text, start } of tokens) {
      const inner = kind === "variable" ? text.slice(2, -1) : "";
      const standIn = standIns?.words.get(offset + start);
      const open = inner.indexOf("(");
      // Inside a macro, a parameter can go by its bare name.
      if (kind === "word" && isInMacro && bindings.has(text)) words.push(argument(text));
      else if (standIn !== undefined) words.push(standIn);
      else if (bindings.has(inner)) words.push(argument(inner));
      else if (open < 0) words.push(kind === "word" ? text.toLowerCase() : text);
      else {
        words.push(`\${${inner.slice(0, open)}}`);
        read(codeTokens(inner.slice(open), dialect), offset + start + 2 + open, true);
      }
    }
  };
  read(statementTokens(source.text, dialect), 0, false);
  return { words, arguments: [...mentioned].sort() };
}
