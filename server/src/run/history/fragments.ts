import { writeArgument } from "../../model/arguments";
import { statementTokens } from "../../model/sql";
import type { Bindings, Sql } from "../../model/types";
import { codeTokens, type DialectName, type Token } from "../../sql/tokens";

/** A fragment reduced to what it says: no layout, comments or letter case, and its parameters filled in. */
export interface Fragment {
  /** Dates and `${tableName}` stay as they are written. */
  readonly words: readonly string[];
  /** The arguments that it mentions, as `name=value`. One that only a threshold uses is not among them. */
  readonly arguments: readonly string[];
}

export function fragmentOf({ source, bindings }: Sql, dialect: DialectName | undefined): Fragment {
  const mentioned = new Set<string>();
  const argument = (name: string): string => {
    const value = writeArgument(bindings.get(name)!);
    if (bindings.get(name)!.type !== "null") mentioned.add(`${name}=${value}`);
    return value;
  };
  const wordsOf = (tokens: readonly Token[], bareNames: Bindings | undefined): string[] =>
    tokens.flatMap(({ kind, text }) => {
      if (kind === "word") return bareNames?.has(text) ? argument(text) : text.toLowerCase();
      if (kind !== "variable") return text;
      const inner = text.slice(2, -1);
      if (bindings.has(inner)) return argument(inner);
      const open = inner.indexOf("(");
      // Inside a macro, a parameter can go by its bare name.
      return open < 0
        ? text
        : [`\${${inner.slice(0, open)}}`, ...wordsOf(codeTokens(inner.slice(open), dialect), bindings)];
    });
  return { words: wordsOf(statementTokens(source.text, dialect), undefined), arguments: [...mentioned].sort() };
}
