import { type DialectName, DIALECTS } from "../../dialects";
import { PARSERS } from "../../dialects/parsers";
import { codeTokens, isSymbol } from "./tokens";

/** Names as they are written, not yet matched against a catalog. */
export interface NamedObjects {
  readonly tables: readonly (readonly string[])[];
  /** `table` is the table's own name where the query qualifies the column, whatever alias it uses. */
  readonly columns: readonly { readonly table: string | undefined; readonly name: string }[];
  /** The columns in a WHERE or a HAVING. */
  readonly filtered: readonly string[];
}

// The parser backtracks, so its time multiplies with each level of nesting.
const MOST_DEPTH = 3;
const MOST_TOKENS = 400;
const VARIABLE = "dq_variable";

/** What we read of the parser's tree. Its grammars give a name as text, or as a node that holds the text. */
type ParsedName = string | { readonly value?: string; readonly expr?: ParsedName };
interface ParsedNode {
  readonly column?: ParsedName;
  readonly with?: readonly { readonly name: ParsedName }[] | null;
}

/** What a finished query names, as node-sql-parser reads it. Undefined for SQL that it cannot read. */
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
    const { ast, tableList, columnList } = parser.parse(words.join(""), { database });
    const partsOf = (entry: string): string[] => entry.split("::").filter((part, at) => at > 0 && part !== "null");
    const nodes = nodesIn(ast, false);
    const ctes = nodes.flatMap(([node]) => node.with ?? []).map(({ name }) => textOf(name));
    return {
      tables: tableList.map(partsOf).filter((parts) => ![VARIABLE, ...ctes].includes(parts.join("."))),
      columns: columnList
        .map(partsOf)
        .map((parts) => ({ table: parts.at(-2), name: parts.at(-1) ?? "" }))
        .filter(({ name }) => name !== "(.*)" && name !== VARIABLE),
      filtered: nodes.flatMap(([{ column }, isInFilter]) => (column && isInFilter ? textOf(column) : [])),
    };
  } catch {
    return undefined;
  }
}

function nodesIn(node: unknown, isInFilter: boolean): [node: ParsedNode, isInFilter: boolean][] {
  if (typeof node !== "object" || node === null) return [];
  const isQuery = "type" in node && node.type === "select";
  const isFilter = (key: string): boolean => (isQuery ? key === "where" || key === "having" : isInFilter);
  return [
    [Array.isArray(node) ? {} : node, isInFilter],
    ...Object.entries(node).flatMap(([key, part]) => nodesIn(part, isFilter(key))),
  ];
}

function textOf(name: ParsedName): string {
  return typeof name === "string" ? name : (name.value ?? textOf(name.expr ?? ""));
}
