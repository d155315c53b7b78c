import { type Diagnostic, replaceWith, type Span } from "../../base/text/location";
import type { MappedText } from "../../base/text/mapped";
import { nearest } from "../../base/text/names";
import { listOf } from "../../base/text/prose";
import { DIALECTS } from "../../dialects";
import { BUILT_IN_PREFIX } from "../../language/model/built-in";
import { searchFor } from "../../language/sql/scopes/missing";
import { namesIn, type SqlName } from "../../language/sql/scopes/names";
import { outlineOf } from "../../language/sql/scopes/read";
import { ctesInSight, Resolver, sameName } from "../../language/sql/scopes/resolve";
import { type Token, unquote } from "../../language/sql/tokens";
import { tableTarget } from "../mentions/sql";
import type { Schema } from "../schema";

/** A name in a statement that the catalog does not have. Its span is the whole dotted name, in the statement. */
export interface UnknownName extends Span {
  readonly name: string;
  /** Whether it can be called a fault with no engine to ask. */
  readonly isCertain: boolean;
  /** Undefined when nobody wrote the name. */
  readonly describe: () => Diagnostic | undefined;
}

function isUnlisted(table: string): boolean {
  return Object.values(DIALECTS).some(({ unlistedTables }) => unlistedTables?.test(table));
}

export function unknownNamesIn(sql: MappedText, schema: Schema): UnknownName[] {
  const resolver = new Resolver(schema);
  const names = namesIn(outlineOf(sql.text, schema.dialect, true), resolver);
  // A missing table comes first, since it leaves its columns unknown too.
  return [
    ...names.flatMap((name) => unknownTable(name, sql, schema) ?? []),
    ...names.flatMap((name) => unknownColumn(name, sql, schema, resolver) ?? []),
  ];
}

/** What can be said of a statement from a catalog alone. */
export function checkNames(sql: MappedText, schema: Schema): Diagnostic[] {
  const found = unknownNamesIn(sql, schema).flatMap((unknown) => (unknown.isCertain ? (unknown.describe() ?? []) : []));
  return found.filter(({ location }) => !location.file.startsWith(BUILT_IN_PREFIX));
}

function unknownTable({ meaning, reference }: SqlName, sql: MappedText, schema: Schema): UnknownName | undefined {
  if (meaning.kind !== "table" || reference?.role !== "table" || !meaning.parts) return undefined;
  const { parts, start, end } = reference;
  const names = parts.map(unquote);
  const [name = "", inSchema] = names.toReversed();
  if (tableTarget(schema, names)) return undefined;
  const isListed = inSchema === undefined || schema.schemaNames.some((each) => sameName(each, inSchema));
  const describe = (): Diagnostic | undefined => {
    const ctes = ctesInSight(reference.scope.ctes).map((cte) => unquote(cte.name));
    const meant = nearest(name, [...ctes, ...schema.tables.map((table) => table.name)]);
    const tables = schema.tables.filter((table) => table.name === meant).map((table) => schema.partsOf(table));
    const [shortest = [meant ?? ""]] = tables.sort((a, b) => a.length - b.length);
    const spelt = meant && schema.sqlName(...shortest);
    return diagnose(sql, { start, end }, "unknown-table", `There is no table "${names.join(".")}".`, spelt);
  };
  return { start, end, name, describe, isCertain: parts.length < 3 && isListed && !isUnlisted(name) };
}

function unknownColumn(
  { token, meaning }: SqlName,
  sql: MappedText,
  schema: Schema,
  resolver: Resolver,
): UnknownName | undefined {
  if (meaning.kind !== "missing") return undefined;
  const { wanted, reference } = meaning;
  const { within, candidates, isCertain } = searchFor(token, meaning, resolver, schema.dialect);
  const name = unquote(token);
  const describe = (): Diagnostic | undefined => {
    const meant = schema.own?.namesMayBeCells ? undefined : nearest(name, candidates);
    const spelt = meant && schema.sqlName(meant);
    if (wanted === "qualifier") return diagnose(sql, token, "unknown-table", `No table here goes by "${name}".`, spelt);
    return diagnose(sql, token, "unknown-column", missingColumn(token, [...new Set(within)]), spelt);
  };
  return { start: reference.start, end: reference.end, name, isCertain, describe };
}

function missingColumn(token: Token, within: readonly string[]): string {
  const name = `"${unquote(token)}"`;
  if (within.length === 1) return `${within[0]} has no column ${name}.`;
  return within.length === 0 ? `There is no column ${name}.` : `There is no column ${name} in ${listOf(within)}.`;
}

function diagnose(
  sql: MappedText,
  at: Span,
  code: string,
  message: string,
  meant: string | undefined,
): Diagnostic | undefined {
  const location = sql.locate(at.start, at.end);
  if (!location) return undefined;
  if (meant === undefined) return { location, severity: "error", code, message };
  const isWritten = sql.slice(at.start, at.end).pieces.every(({ verbatim }) => verbatim);
  const fixes = isWritten ? [replaceWith(location, meant)] : undefined;
  return { location, severity: "error", code, message: `${message} Did you mean ${meant}?`, fixes };
}
