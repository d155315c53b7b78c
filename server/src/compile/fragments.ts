import type { DialectName } from "../dialects";
import { writeArgument } from "../language/model/arguments";
import { statementTokens } from "../language/model/sql";
import type { Bindings, Sql } from "../language/model/types";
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
  const wordsOf = (tokens: readonly Token[], bareNames: Bindings | undefined, offset = 0): string[] =>
    tokens.flatMap(({ kind, text, start }) => {
      if (kind === "word" && bareNames?.has(text)) return argument(text);
      const standIn = standIns?.words.get(offset + start);
      if (standIn !== undefined) return standIn;
      if (kind === "word") return text.toLowerCase();
      if (kind !== "variable") return text;
      const inner = text.slice(2, -1);
      if (bindings.has(inner)) return argument(inner);
      const open = inner.indexOf("(");
      // Inside a macro, a parameter can go by its bare name.
      return open < 0
        ? text
        : [
            `\${${inner.slice(0, open)}}`,
            ...wordsOf(codeTokens(inner.slice(open), dialect), bindings, offset + start + 2 + open),
          ];
    });
  return { words: wordsOf(statementTokens(source.text, dialect), undefined), arguments: [...mentioned].sort() };
}
