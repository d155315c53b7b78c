import { functionNamed } from "../../sql/functions";
import { outlineOf } from "../../sql/scopes/read";
import { Resolver } from "../../sql/scopes/resolve";
import { flatTokens } from "../../sql/scopes/token-list";
import type { Reference, Relation } from "../../sql/scopes/types";
import { isNameToken } from "../../sql/scopes/words";
import { isSymbol, isWord, type Token, unquote } from "../../sql/tokens";
import type { Location } from "../../text/location";
import type { RawValue } from "../place";
import type { Schema } from "../schema";
import type { Mention, Target } from "./targets";

const TABLE_STATEMENTS = ["table", "pivot", "unpivot", "pivot_wider", "pivot_longer", "summarize", "describe"];

export interface SqlPlace {
  readonly file: string;
  readonly value: RawValue;
  readonly schema: Schema;
  readonly isQuery: boolean;
  /** What a name in `${...}` stands for. */
  readonly variable: (name: string) => Target;
}

export function tableTarget(schema: Schema, parts: readonly string[]): Target | undefined {
  const dataset = schema.fileDataset(parts.at(-1) ?? "");
  if (dataset) return { kind: "dataset", name: dataset.name };
  const table = schema.find(parts);
  return table && { kind: "table", source: schema.sourceName, table };
}

export function sqlMentions({ file, value, schema, isQuery, variable }: SqlPlace): Mention[] {
  const at = ({ start, end }: Pick<Token, "start" | "end">): Location => ({
    file,
    start: value.start + start,
    end: value.start + end,
  });
  const { scopes, ctes, references } = outlineOf(value.text, schema.dialect, isQuery);
  const resolver = new Resolver(schema);
  const mentions = new Map<number, Mention>();
  const add = (token: Pick<Token, "start" | "end">, target: Target | undefined, doubt?: string): void => {
    const location = at(token);
    const isDeclaration = target?.kind === "local" && target.definition.start === location.start;
    const spell = target?.kind === "parameter" ? undefined : (name: string): string => schema.sqlName(name);
    if (target && !mentions.has(token.start))
      mentions.set(token.start, { location, target, isDeclaration, isInSql: true, spell, doubt });
  };
  const local = (name: Token, relation?: Relation, origin?: string): Target => ({
    kind: "local",
    name: unquote(name),
    definition: at(name),
    columns: relation && resolver.columnsOf(relation),
    origin,
  });
  const sourceOf = (relation: Relation): Target | undefined => {
    const { source } = relation;
    if (source.kind === "cte") return local(source.cte.name, { ...relation, columnNames: [] });
    if (source.kind === "table") return tableTarget(schema, source.parts.map(unquote));
    if (source.kind !== "rows" || schema.ownName === undefined) return undefined;
    return schema.connection && schema.own
      ? { kind: "table", source: schema.sourceName, table: schema.own }
      : tableTarget(schema, [schema.ownName]);
  };
  const relationTarget = (relation: Relation): Target | undefined =>
    relation.alias ? local(relation.alias, relation, resolver.tableOf(relation)?.name) : sourceOf(relation);
  const addColumn = (name: Token, reference: Reference): void => {
    const { parts, scope, clause } = reference;
    const found = resolver.resolve(reference);
    const isKnown = scope.relations.every((relation) => resolver.columnsOf(relation).isComplete);
    const mayBeColumn = isKnown ? undefined : "That may be a column's name, and the columns there are not known.";
    const { origin, definition } = found?.column ?? {};
    if (definition) {
      const isOnlyAlias = found?.relation === undefined && clause !== "order";
      const doubt = clause === "using" ? "USING needs that name on both sides." : isOnlyAlias ? mayBeColumn : undefined;
      add(name, local(definition, undefined, origin?.column.type), doubt);
    } else if (origin) add(name, { kind: "column", source: schema.sourceName, ...origin });
    // A relation's name alone is its whole row.
    const whole = !found && parts.length === 1 ? resolver.relationNamed(parts, scope) : undefined;
    if (whole) add(name, relationTarget(whole), mayBeColumn);
  };

  for (const [token, target] of variablesIn(value.text, schema, variable)) add(token, target);
  for (const [token, name] of unreadTables(value.text, schema)) {
    const dataset = schema.fileDataset(name);
    add(
      token,
      dataset && { kind: "dataset", name: dataset.name },
      "Write that as FROM and the dataset's bare name first.",
    );
  }
  for (const cte of ctes)
    add(cte.name, sourceOf({ source: { kind: "cte", name: cte.name, cte }, alias: undefined, columnNames: [] }));
  for (const scope of scopes) {
    for (const relation of scope.relations) if (relation.alias) add(relation.alias, relationTarget(relation));
    for (const { definition, origin } of resolver.aliasesOf(scope))
      add(definition!, local(definition!, undefined, origin?.column.type));
  }
  for (const name of [...ctes, ...scopes.flatMap(({ relations }) => relations)].flatMap(
    ({ columnNames }) => columnNames,
  ))
    add(name, local(name));
  for (const reference of references) {
    const { role, parts, scope } = reference;
    const last = parts.at(-1)!;
    const entry = role === "function" ? functionNamed(last.text, schema.dialect) : undefined;
    if (entry) add(last, { kind: "function", entry });
    if (role === "table") add(last, sourceOf(reference.relation!));
    if (role === "column") addColumn(last, reference);
    const qualifier = role === "star" ? parts : role === "column" ? parts.slice(0, -1) : [];
    const relation = qualifier.length > 0 ? resolver.relationNamed(qualifier, scope) : undefined;
    if (relation) add(qualifier.at(-1)!, relationTarget(relation));
  }
  return [...mentions.values()];
}

/** DuckDB's other ways to name a table, whose columns the scopes do not follow. */
function unreadTables(text: string, schema: Schema): [Token, string][] {
  return flatTokens(schema.connection ? "" : text, schema.dialect).flatMap(
    (token, index, tokens): [Token, string][] => {
      const previous = tokens[index - 1];
      if (token.kind === "string") return isWord(previous, "from", "join") ? [[token, token.text.slice(1, -1)]] : [];
      return isNameToken(token) && isWord(previous, ...TABLE_STATEMENTS) ? [[token, unquote(token)]] : [];
    },
  );
}

/** The names in `${name}` and `${macro(...)}`, and the parameters that are a macro's whole operand. */
function variablesIn(
  text: string,
  schema: Schema,
  variable: SqlPlace["variable"],
): [Pick<Token, "start" | "end">, Target][] {
  const tokens = flatTokens(text, schema.dialect);
  const isMacro = (token: Token | undefined): boolean => token?.kind === "variable" && !token.text.endsWith("}");
  const inMacro: boolean[] = [];
  return tokens.flatMap((token, index): [Pick<Token, "start" | "end">, Target][] => {
    if (isSymbol(token, "(")) inMacro.push(isMacro(tokens[index - 1]));
    else if (isSymbol(token, ")")) inMacro.pop();
    if (token.kind === "variable") {
      const name = token.text.slice(2).replace(/\}$/, "");
      return [
        [
          { start: token.start + 2, end: token.start + 2 + name.length },
          isMacro(token) ? { kind: "macro", name } : variable(name),
        ],
      ];
    }
    const isOperand =
      inMacro.at(-1) && /^[(,]$/.test(tokens[index - 1]!.text) && /^[),]$/.test(tokens[index + 1]?.text ?? "");
    const target = isOperand && token.kind === "word" ? variable(token.text) : undefined;
    return target?.kind === "parameter" ? [[token, target]] : [];
  });
}
