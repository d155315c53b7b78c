import type { Parser } from "node-sql-parser";
import { DIALECTS } from "../../dialects";
import type { DialectName } from "../../dialects/names";
import { PARSERS } from "../../dialects/parsers";
import { outlineOf } from "./scopes/read";
import { Resolver } from "./scopes/resolve";
import { codeTokens, isSymbol, unquote } from "./tokens";

/** Names as they are written, not yet matched against a catalog. */
export interface NamedObjects {
  readonly tables: readonly (readonly string[])[];
  /** `table` is the table's own name where the query qualifies the column, whatever alias it uses. */
  readonly columns: readonly { readonly table: string | undefined; readonly name: string }[];
}

// The parser backtracks, so its time multiplies with each level of nesting.
const MOST_DEPTH = 3;
const MOST_TOKENS = 400;
const VARIABLE = "dq_variable";

/** The tables and columns that a query names. What node-sql-parser cannot read, half-typed SQL included, our scopes do. */
export async function namedObjects(sql: string, dialect: DialectName): Promise<NamedObjects> {
  return (await parsedObjects(sql, dialect)) ?? outlinedObjects(sql, dialect);
}

export async function parsedObjects(sql: string, dialect: DialectName): Promise<NamedObjects | undefined> {
  const tokens = codeTokens(sql, dialect);
  let depth = 0;
  for (const token of tokens) {
    if (isSymbol(token, "(") || /^case$/i.test(token.text)) depth++;
    else if (isSymbol(token, ")") || /^end$/i.test(token.text)) depth = Math.max(0, depth - 1);
    if (depth > MOST_DEPTH) return undefined;
  }
  if (tokens.length > MOST_TOKENS) return undefined;
  const words = tokens.map(({ kind, text, start }, index) => {
    const word = kind === "variable" ? VARIABLE : kind === "dateVariable" ? "0" : text;
    return tokens[index - 1]?.end === start ? word : ` ${word}`;
  });
  const database = DIALECTS[dialect].parseAs;
  const parser = new (await PARSERS[database]()).default.Parser();
  try {
    const { tableList, columnList } = parser.parse(words.join(""), { database });
    const partsOf = (entry: string): string[] => entry.split("::").filter((part, at) => at > 0 && part !== "null");
    const ctes = outlineOf(sql, dialect, true).ctes.map(({ name }) => unquote(name));
    return {
      tables: tableList.map(partsOf).filter((parts) => ![VARIABLE, ...ctes].includes(parts.join("."))),
      columns: columnList
        .map(partsOf)
        .map((parts) => ({ table: parts.at(-2), name: parts.at(-1) ?? "" }))
        .filter(({ name }) => name !== "(.*)" && name !== VARIABLE),
    };
  } catch {
    return undefined;
  }
}

function outlinedObjects(sql: string, dialect: DialectName): NamedObjects {
  const { references } = outlineOf(sql, dialect, true);
  const resolver = new Resolver({ find: () => undefined, own: undefined, ownName: undefined });
  return {
    tables: references.flatMap(({ role, relation, parts }) =>
      role === "table" && relation?.source.kind === "table" ? [parts.map(unquote)] : [],
    ),
    columns: references.flatMap(({ role, parts, scope }) => {
      if (role !== "column") return [];
      const source = parts.length > 1 ? resolver.relationNamed(parts.slice(0, -1), scope)?.source : undefined;
      return {
        table: source?.kind === "table" ? unquote(source.parts.at(-1)!) : undefined,
        name: unquote(parts.at(-1)!),
      };
    }),
  };
}
