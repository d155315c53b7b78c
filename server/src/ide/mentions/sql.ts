import type { Location, Span } from "../../base/text/location";
import type { Key } from "../../language/model/key";
import { functionNamed } from "../../language/sql/functions";
import { namesIn, type SqlName } from "../../language/sql/scopes/names";
import { outlineOf } from "../../language/sql/scopes/read";
import { Resolver } from "../../language/sql/scopes/resolve";
import { flatTokens } from "../../language/sql/scopes/token-list";
import { isNameToken } from "../../language/sql/scopes/words";
import { isSymbol, isWord, type Token, unquote } from "../../language/sql/tokens";
import type { Setting, SyntaxTree } from "../../language/syntax/tree";
import { rawValue } from "../place";
import type { Schema } from "../schema";
import type { Mention, Target } from "./targets";

const TABLE_STATEMENTS = ["table", "pivot", "unpivot", "pivot_wider", "pivot_longer", "summarize", "describe"];

const DOUBTS: Record<NonNullable<SqlName["doubt"]>, string> = {
  unknownColumns: "That may be a column's name, and the columns there are not known.",
  using: "USING needs that name on both sides.",
};

type Variable = (name: string) => Target;

export function tableTarget(schema: Schema, parts: readonly string[]): Target | undefined {
  const table = schema.connection && schema.find(parts);
  return table ? { kind: "table", source: schema.sourceName, table } : datasetTarget(schema, parts.at(-1) ?? "");
}

function datasetTarget(schema: Schema, name: string): Target | undefined {
  const dataset = schema.fileDataset(name);
  return dataset && { kind: "dataset", name: dataset.name };
}

/** `variable` says what a name in `${...}` stands for. */
export function sqlMentions(
  tree: SyntaxTree,
  setting: Setting,
  key: Key,
  schema: Schema,
  variable: Variable,
): Mention[] {
  const [file, value] = [tree.file, rawValue(tree, setting)];
  const at = ({ start, end }: Span): Location => ({ file, start: value.start + start, end: value.start + end });
  const resolver = new Resolver(schema);
  const mentions = new Map<number, Mention>();
  const add = (token: Span, target: Target | undefined, doubt?: string): void => {
    const location = at(token);
    const isDeclaration = target?.kind === "local" && target.definition.start === location.start;
    const spell = target?.kind === "parameter" ? undefined : (name: string): string => schema.sqlName(name);
    if (target && !mentions.has(token.start))
      mentions.set(token.start, { location, target, isDeclaration, isInSql: true, spell, doubt });
  };
  const local = (name: Token): Extract<Target, { kind: "local" }> => ({
    kind: "local",
    name: unquote(name),
    definition: at(name),
  });
  const targetOf = ({ token, meaning }: SqlName): Target | undefined => {
    switch (meaning.kind) {
      case "table":
        return meaning.parts ? tableTarget(schema, meaning.parts.map(unquote)) : ownTarget(schema);
      case "relation": {
        const { definition, relation } = meaning;
        return {
          ...local(definition),
          columns: resolver.columnsOf(relation),
          origin: resolver.tableOf(relation)?.name,
        };
      }
      case "alias":
        return { ...local(meaning.definition), origin: meaning.origin?.column.type };
      case "column":
        return { kind: "column", source: schema.sourceName, ...meaning.origin };
      case "function": {
        const entry = functionNamed(token.text, schema.dialect);
        return entry && { kind: "function", entry };
      }
      case "missing":
        return undefined;
    }
  };

  for (const [token, target] of variablesIn(value.text, schema, variable)) add(token, target);
  for (const [token, name] of unreadTables(value.text, schema))
    add(token, datasetTarget(schema, name), "Write that as FROM and the dataset's bare name first.");
  for (const name of namesIn(outlineOf(value.text, schema.dialect, key.type === "query"), resolver))
    add(name.token, targetOf(name), name.doubt && DOUBTS[name.doubt]);
  return [...mentions.values()];
}

function ownTarget(schema: Schema): Target | undefined {
  if (schema.ownName === undefined) return undefined;
  return schema.connection && schema.own
    ? { kind: "table", source: schema.sourceName, table: schema.own }
    : tableTarget(schema, [schema.ownName]);
}

/** DuckDB's other ways to name a table, whose columns the scopes do not follow. */
function unreadTables(text: string, schema: Schema): [Token, string][] {
  if (schema.connection) return [];
  return flatTokens(text, schema.dialect).flatMap((token, index, tokens): [Token, string][] => {
    const previous = tokens[index - 1];
    if (token.kind === "string") return isWord(previous, "from", "join") ? [[token, token.text.slice(1, -1)]] : [];
    return isNameToken(token) && isWord(previous, ...TABLE_STATEMENTS) ? [[token, unquote(token)]] : [];
  });
}

/** The names in `${name}` and `${macro(...)}`, and the parameters that are a macro's whole operand. */
function variablesIn(text: string, schema: Schema, variable: Variable): [Span, Target][] {
  const tokens = flatTokens(text, schema.dialect);
  const isMacro = (token: Token | undefined): boolean => token?.kind === "variable" && !token.text.endsWith("}");
  const inMacro: boolean[] = [];
  return tokens.flatMap((token, index): [Span, Target][] => {
    if (isSymbol(token, "(")) inMacro.push(isMacro(tokens[index - 1]));
    else if (isSymbol(token, ")")) inMacro.pop();
    if (token.kind === "variable") {
      const name = token.text.slice(2).replace(/\}$/, "");
      const span = { start: token.start + 2, end: token.start + 2 + name.length };
      return [[span, isMacro(token) ? { kind: "macro", name } : variable(name)]];
    }
    const isOperand =
      inMacro.at(-1) && /^[(,]$/.test(tokens[index - 1]!.text) && /^[),]$/.test(tokens[index + 1]?.text ?? "");
    const target = isOperand && token.kind === "word" ? variable(token.text) : undefined;
    return target?.kind === "parameter" ? [[token, target]] : [];
  });
}
