import type { DialectName } from "../dialects/names";
import { codeTokens, isSymbol, isWord, type Token, unquote } from "../language/sql/tokens";

export interface UnknownName {
  readonly kind: "table" | "column";
  readonly name: string;
  /** Where the query first has it. */
  readonly token: Token | undefined;
}

// How the five engines say it. The name is in the first group, perhaps quoted and qualified.
const COMPLAINTS: readonly (readonly [UnknownName["kind"], RegExp])[] = [
  ["column", /no such column: "?([^"\n]+?)"?(?:\.? ?$| - |\. )/im],
  ["column", /(?:unknown column|referenced column|have a column named) ["'`](.+?)["'`]/i],
  ["column", /column ["']?(.+?)["']? (?:does not exist|cannot be resolved)/i],
  ["table", /no such table: (.+?)(?:\.? ?$|\. )/im],
  ["table", /(?:relation|table(?: with name)?) ["']?(.+?)["']? (?:does not|doesn't) exist/i],
];

/** The table or column that an engine's error says it does not know. */
export function unknownNameIn(message: string, sql: string, dialect: DialectName): UnknownName | undefined {
  for (const [kind, pattern] of COMPLAINTS) {
    const name = pattern.exec(message)?.[1]?.split(".").at(-1);
    if (name === undefined) continue;
    const token = codeTokens(sql, dialect).find(
      (candidate, index, tokens) =>
        (candidate.kind === "word" || candidate.kind === "quoted") &&
        unquote(candidate).toLowerCase() === name.toLowerCase() &&
        !isSymbol(tokens[index + 1], ".") &&
        !isWord(tokens[index - 1], "as"),
    );
    return { kind, name, token };
  }
  return undefined;
}
