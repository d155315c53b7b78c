import type { DialectName } from "../dialects";
import { outlineOf } from "../language/sql/scopes/read";
import { codeTokens, isSymbol, isWord, type Token } from "../language/sql/tokens";

/** Where a query names a table and no schema. */
export function unqualifiedTables(sql: string, dialect: DialectName): Token[] {
  const { references, ctes } = outlineOf(sql, dialect, true);
  const inFrom = references.flatMap(({ role, relation, parts }) =>
    role === "table" && relation?.source.kind === "table" && parts.length === 1 ? parts : [],
  );
  // The outline does not read `TABLE name`, which is short for `SELECT * FROM name`.
  const tokens = codeTokens(sql, dialect);
  const afterKeyword = tokens.filter(
    (token, at) =>
      (token.kind === "word" || token.kind === "quoted") &&
      isWord(tokens[at - 1], "table") &&
      (at === 1 || isSymbol(tokens[at - 2], "(") || isWord(tokens[at - 2], "union", "intersect", "except", "all")) &&
      !isSymbol(tokens[at + 1], ".") &&
      !ctes.some(({ name }) => name.text === token.text),
  );
  return [...inFrom, ...afterKeyword];
}
