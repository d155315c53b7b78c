import { type Diagnostic, type Fix, type Location, replaceWith, type Span, touches } from "../../base/text/location";
import type { MappedText } from "../../base/text/mapped";
import { nearest } from "../../base/text/names";
import type { EngineError } from "../../engines/engine";
import { type Complaint, readComplaint } from "../../language/sql/complaints";
import { functionsOf } from "../../language/sql/functions";
import { outlineOf } from "../../language/sql/scopes/read";
import { Resolver, sameName } from "../../language/sql/scopes/resolve";
import type { Reference } from "../../language/sql/scopes/types";
import { codeTokens, type Token, unquote } from "../../language/sql/tokens";
import type { Schema } from "../schema";
import { unknownNamesIn } from "./names";

/** An engine's complaint about a statement, placed on the word that caused it, else on `fallback`. */
export function diagnoseEngineError(
  error: EngineError,
  sql: MappedText,
  schema: Schema,
  fallback: Location,
): Diagnostic {
  const { message } = error;
  const { position } = error.details;
  const complaint = readComplaint(message, sql.text, schema.dialect);
  const { unknown, quoted, isMissing, isSyntax } = complaint;
  const words = new Set(message.toLowerCase().match(/[\p{L}\p{M}\p{N}_$]+/gu));
  const isNamed = (name: string): boolean =>
    words.has(name.toLowerCase()) || (/\W/.test(name) && message.toLowerCase().includes(name.toLowerCase()));
  if (isMissing) {
    const all = unknownNamesIn(sql, schema);
    const unknownNames = all.filter(({ name }) => isNamed(name));
    // In a subquery DuckDB points at the right place, and blames the alias.
    const unknownName =
      all.find((each) => position !== undefined && touches(each, position) && (each.isCertain || isNamed(each.name))) ??
      unknownNames.find(({ name }) => sameName(unknown?.name, name)) ??
      unknownNames.find(({ isCertain }) => isCertain);
    const diagnostic = unknownName?.describe();
    if (diagnostic) return diagnostic;
  }

  const { references } = outlineOf(sql.text, schema.dialect, true);
  const tokens = codeTokens(sql.text, schema.dialect);
  const at = position === undefined ? namedIn(quoted, references, tokens, sql) : tokenAt(position, tokens);
  const reference = at && references.find(({ start, end }) => start <= at.start && at.start < end);
  const span = reference ?? at;
  const written = span && sql.locate(span.start, span.end);
  const code = error.code === "refused" ? "refused-sql" : isSyntax ? "sql-syntax" : "sql-error";
  if (written)
    return { location: written, severity: "error", code, ...advise(message, complaint, reference, written, schema) };
  // The engine met our own text where it needed more of the user's, so what it quotes would only confuse.
  const last = isSyntax ? lastWritten(tokens, sql, at?.start ?? sql.text.length) : undefined;
  return {
    location: last ?? fallback,
    severity: "error",
    code,
    message: last ? "The SQL is not complete after this." : message,
  };
}

function tokenAt(position: number, tokens: readonly Token[]): Token | undefined {
  return tokens.find(({ end }) => end > position);
}

function lastWritten(tokens: readonly Token[], sql: MappedText, before: number): Location | undefined {
  const token = tokens.findLast(({ start, end }) => end <= before && sql.locate(start, end));
  return token && sql.locate(token.start, token.end);
}

/** For an engine that gives no position: the first word that someone wrote and that the message names. */
function namedIn(
  name: string | undefined,
  references: readonly Reference[],
  tokens: readonly Token[],
  sql: MappedText,
): Span | undefined {
  if (name === undefined) return undefined;
  const isWritten = ({ start, end }: Span): boolean => sql.locate(start, end) !== undefined;
  const dotted = ({ parts }: Reference): string => parts.map(unquote).join(".");
  return (
    references.find((each) => sameName(dotted(each), name) && isWritten(each)) ??
    tokens.find((each) => sameName(unquote(each), name.split(".").at(-1)!) && isWritten(each))
  );
}

function advise(
  message: string,
  { isMissing, isAmbiguous }: Complaint,
  reference: Reference | undefined,
  at: Location,
  schema: Schema,
): { message: string; fixes?: Fix[] } {
  const last = reference?.parts.at(-1);
  if (!reference || !last) return { message };
  const name = unquote(last);
  if (reference.role === "function" && isMissing) {
    const known = functionsOf(schema.dialect).map((each) => each.name);
    const meant = nearest(name, known);
    if (meant && !sameName(meant, name))
      return {
        message: `There is no function "${name}" for these arguments. Did you mean ${meant}?`,
        fixes: [replaceWith(at, meant)],
      };
  }
  // An engine may fold a bare name, or tell cases apart, and then does not find `Customer`.
  const table = reference.role === "table" && isMissing ? schema.find(reference.parts.map(unquote)) : undefined;
  if (table) {
    const spelt = schema.sqlName(...(reference.parts.length > 1 && table.schema ? [table.schema] : []), table.name);
    const isOther = spelt !== reference.parts.map(({ text }) => text).join(".");
    return { message, fixes: isOther && reference.parts.length < 3 ? [replaceWith(at, spelt)] : undefined };
  }
  if (reference.role !== "column") return { message };
  const resolver = new Resolver(schema);
  if (isAmbiguous) {
    const holders = reference.scope.relations.filter((each) =>
      resolver.columnsOf(each).list.some((column) => sameName(column.name, name)),
    );
    const qualifiers = holders.flatMap(
      (each) => each.alias?.text ?? (resolver.nameOf(each) ? schema.sqlName(resolver.nameOf(each)!) : []),
    );
    return { message, fixes: qualifiers.map((each) => replaceWith(at, `${each}.${last.text}`)) };
  }
  // PostgreSQL folds a bare name to lower case, and then does not find `UserId`.
  const meant = isMissing ? resolver.resolve(reference)?.column.name : undefined;
  const spelt = meant && [...reference.parts.slice(0, -1).map(({ text }) => text), schema.sqlName(meant)].join(".");
  return {
    message,
    fixes: spelt && schema.sqlName(meant) !== last.text ? [replaceWith(at, spelt)] : undefined,
  };
}
