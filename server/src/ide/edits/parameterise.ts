import { DIALECTS } from "../../dialects";
import { VARIABLES } from "../../model/sql";
import type { Rule } from "../../model/types";
import { writeName } from "../../model/values";
import type { Column, Table } from "../../sql/catalog";
import { outlineOf } from "../../sql/scopes/read";
import { Resolver } from "../../sql/scopes/resolve";
import type { Reference, Relation } from "../../sql/scopes/types";
import { mayBeBuiltIn } from "../../sql/scopes/words";
import { codeTokens, isSymbol, isWord, type Token, unquote } from "../../sql/tokens";
import type { Setting } from "../../syntax/tree";
import { cached } from "../../text/groups";
import type { Span } from "../../text/location";
import type { Schema } from "../schema";
import { blockName, freeName } from "../../syntax/names";
import { editedText } from "./change";

export interface Lifted {
  readonly name: string;
  readonly type: string;
  /** What the rule passes for it. */
  readonly argument: string;
}

/** A stretch of SQL that names a table, a column of one, or with neither the rule's own rows. */
interface Mention extends Span {
  readonly table?: Table;
  readonly column?: Column;
}

const AFTER_A_COLUMN = "and or is in not like ilike between then else end when as asc desc".split(" ");

/**
 * Turns the tables and columns in a rule's SQL into parameters. A name is replaced only where its argument expands to
 * the same identifier, so the engine reads the same query. Whatever is in doubt stays as it was written.
 */
export function parameterise(
  rule: Rule,
  settings: readonly Setting[],
  schema: Schema,
): { parameters: Lifted[]; texts: string[] } {
  // A rule that is judged against its history must keep its series, which goes by the words of its SQL.
  const keepsWords = rule.judging.check !== "numeric";
  const argumentOf = ({ table, column }: Pick<Mention, "table" | "column">): string | undefined =>
    column
      ? keepsWords
        ? folded(writeName(column.name))
        : writeName(column.name)
      : table && schema.settingName(table);
  const mentions = settings.map((setting) =>
    mentionsIn(setting, rule, schema.forKey(setting), keepsWords).filter((mention) => {
      const written = setting.value.text.slice(mention.start, mention.end);
      return !keepsWords || (!written.includes(".") && folded(written) === argumentOf(mention));
    }),
  );
  const all = mentions.flat();
  const given = new Set(all.flatMap(({ table, column }) => (table && !column ? table : [])));
  const columnsOf = (table: Table | undefined): Column[] => [
    ...new Set(all.flatMap((each) => (each.table === table && each.column) || [])),
  ];
  // In a macro's operands, a bare word that is a parameter's name stands for that parameter.
  const inVariables = settings
    .flatMap(({ value }) => codeTokens(value.text, schema.dialect))
    .filter(({ kind }) => kind === "variable");
  const taken = new Set([...VARIABLES, ...inVariables.flatMap(({ text }) => text.match(/[\p{L}\p{N}_]+/gu) ?? [])]);
  const isBound = taken.has("column") && rule.column !== undefined;
  const parameters: Lifted[] = isBound ? [{ name: "column", type: "column", argument: "${column}" }] : [];
  const names = new Map<Table | Column, string>();
  const lift = (object: Table | Column, wanted: string, type: string, argument: string): void => {
    const name = cached(names, object, () =>
      freeName(blockName(wanted).toLowerCase().replace(/^\d|-/g, "_"), (each) => taken.has(each)),
    );
    if (!taken.has(name)) parameters.push({ name, type, argument });
    taken.add(name);
  };
  const own = schema.own ? columnsOf(schema.own) : [];
  for (const column of own)
    lift(column, own.length === 1 && !isBound ? "column" : column.name, "column", argumentOf({ column })!);
  for (const table of given) {
    lift(table, table.name, "table", schema.settingName(table));
    for (const column of columnsOf(table))
      lift(
        column,
        taken.has(column.name) ? `${table.name}_${column.name}` : column.name,
        "column",
        argumentOf({ column })!,
      );
  }
  const texts = settings.map(({ value }, index) => {
    const edits = mentions[index]!.flatMap(({ start, end, table, column }) => {
      const name = table ? names.get(column ?? table) : "tableName";
      return name === undefined ? [] : { location: { file: "", start, end }, text: `\${${name}}` };
    });
    return editedText(value.text, edits);
  });
  return { parameters, texts };
}

function folded(name: string): string {
  return name.startsWith('"') ? name : name.toLowerCase();
}

function mentionsIn({ name, value: { text } }: Setting, rule: Rule, schema: Schema, keepsWords: boolean): Mention[] {
  const { dialect } = schema;
  const resolver = new Resolver(schema);
  const tokens = codeTokens(text, dialect);
  // Those inside a macro are not among these: it could choose other SQL for an operand whose type it knows.
  const indexes = new Map(tokens.map(({ start }, index) => [start, index]));
  const { where, partition } = rule.dataset;
  const isNarrowed = Boolean(where ?? rule.where ?? (rule.scope === "partition" && partition));
  const spells = (token: Token, wanted: string): boolean =>
    (dialect === "postgres" && token.kind === "word" ? token.text.toLowerCase() : unquote(token)) === wanted ||
    (dialect !== "postgres" && token.kind === "word" && token.text.toLowerCase() === wanted.toLowerCase());

  const relationAt = (parts: readonly Token[], relation: Relation | undefined): Mention[] => {
    const span = { start: parts[0]!.start, end: parts.at(-1)!.end };
    const source = relation?.source;
    if (parts.some(({ kind }) => kind === "variable")) return [];
    if (source?.kind === "rows") return parts.length === 1 ? [span] : [];
    const table = relation && resolver.tableOf(relation);
    if (!table || source?.kind !== "table" || source.parts.length > 2 || !spells(source.parts.at(-1)!, table.name))
      return [];
    return [table === schema.own && !isNarrowed && !keepsWords ? span : { ...span, table }];
  };
  const qualifierAt = (parts: readonly Token[], { scope }: Reference): Mention[] => {
    const relation = parts.length > 0 ? resolver.relationNamed(parts, scope) : undefined;
    return relation && !relation.alias ? relationAt(parts, relation) : [];
  };
  const columnAt = (reference: Reference): Mention[] => {
    const token = reference.parts.at(-1)!;
    const { origin, definition } = resolver.resolve(reference)?.column ?? {};
    if (!origin || definition || !spells(token, origin.column.name)) return [];
    const index = indexes.get(token.start)!;
    const isDoubtful = reference.parts.length === 1 && mayBeBuiltIn(token);
    if (
      isDoubtful &&
      (DIALECTS[dialect].needsQuotes(token.text.toLowerCase()) || !endsColumn(tokens[index - 1], tokens[index + 1]))
    )
      return [];
    return [{ start: token.start, end: token.end, ...origin }];
  };

  const { references } = outlineOf(text, dialect, name === "failed_rows" || name === "tested_rows");
  return references
    .filter(({ parts }) => parts.every(({ start }) => indexes.has(start)))
    .flatMap((reference) => {
      const { role, parts, relation } = reference;
      if (role === "table") return relationAt(parts, relation);
      if (role === "star") return qualifierAt(parts, reference);
      return role === "column" ? [...qualifierAt(parts.slice(0, -1), reference), ...columnAt(reference)] : [];
    });
}

/** Tells the column `year` from the word in `extract(year FROM d)`, and `date` from that in `date '2026-01-01'`. */
function endsColumn(previous: Token | undefined, next: Token | undefined): boolean {
  if (isSymbol(previous, "(") && (isSymbol(next, ",") || isWord(next, "from"))) return false;
  return !next || (next.kind === "symbol" && !"([".includes(next.text)) || isWord(next, "from", ...AFTER_A_COLUMN);
}
