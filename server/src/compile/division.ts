import { isBuiltIn } from "../model/policy";
import type { Sql } from "../model/types";
import { codeTokens, isSymbol, type Token } from "../sql/tokens";
import { type Fix, type Location, UserError } from "../text/location";
import { MappedText } from "../text/mapped";
import { isWhole, type NumberKind, NumberKinds } from "./number-kinds";
import { Quotients } from "./quotients";
import { columnReferences } from "./references";
import type { RowsSql } from "./rows-sql";

/** All of a metric's quotients count. A condition's count where their comparison shows it, as in `a / b > 0.02`. */
export type Use = "metric" | "condition";

/** Whether an engine could cut short a quotient in SQL that a user wrote. */
export function mayCutQuotients(sql: Sql, { dialect }: RowsSql): boolean {
  return dialect.lossyDivision !== undefined && sql.source.text.includes("/") && !isBuiltIn(sql);
}

/**
 * Expands SQL so that no quotient loses its fraction unnoticed. In a metric, dividing one integer by another may be
 * meant, so it is refused until the SQL says which. Any other division that counts is made exact.
 */
export function expandDividing(sql: Sql, rows: RowsSql, use: Use): MappedText {
  const expanded = rows.expand(sql);
  const division = rows.dialect.lossyDivision;
  if (!division || !mayCutQuotients(sql, rows)) return expanded;
  const tokens = codeTokens(expanded.text, rows.dialect.name);
  const kinds = new NumberKinds(tokens, columnReferences(expanded.text, rows), division);
  const quotients = new Quotients(kinds);
  const parts: (MappedText | string)[] = [];
  let copied = 0;
  for (const [at, slash] of tokens.entries()) {
    const written = isSymbol(slash, "/") ? writtenSlash(slash, expanded, sql) : undefined;
    const quotient = written && quotients.at(at);
    if (!quotient || quotients.isFloored(quotient.end)) continue;
    if (use === "condition" && !quotients.needsFraction(quotient)) continue;
    const { start, end } = quotient;
    const sides = [kinds.of(start, at), kinds.of(at + 1, end)];
    if (use === "metric" && sides.every(isWhole)) {
      const whole = expanded.locate(tokens[start]?.start, tokens[end - 1]?.end);
      const message = `One integer is divided by another, and this engine drops the fraction: 1 / 3 is 0. Write * ${division.one} / to keep it, or put floor() around the division if that is meant.`;
      throw new UserError(
        message,
        written,
        written.end - written.start === 1 ? fixes(written, whole, division.one) : [],
      );
    }
    // A query may read tables whose types a run does not know, and a comparison loses nothing by the fraction.
    const mayBeCut = (side: NumberKind): boolean =>
      isWhole(side) || division.alsoCuts.some((kind) => kind === side) || (use === "condition" && side === "other");
    if (!sides.every(mayBeCut)) continue;
    parts.push(expanded.slice(copied, slash.start), ` * ${division.one} `);
    copied = slash.start;
  }
  return MappedText.join([...parts, expanded.slice(copied)]);
}

/** Where the SQL itself has this slash, or the macro that was given it. Undefined for one of a filter's or a macro's own. */
export function writtenSlash({ start, end }: Token, expanded: MappedText, { source }: Sql): Location | undefined {
  const location = expanded.locate(start, end);
  const [from, to] = location ? [location.start, location.end].map((at) => source.offsetOf(location.file, at)) : [];
  return from !== undefined && source.text.slice(from, to).includes("/") ? location : undefined;
}

function fixes(slash: Location, division: Location | undefined, one: string): Fix[] {
  const keep = { title: `Keep the fraction: * ${one} /`, edits: [{ location: slash, text: `* ${one} /` }] };
  if (!division) return [keep];
  const edits = [
    { location: { ...division, end: division.start }, text: "floor(" },
    { location: { ...division, start: division.end }, text: ")" },
  ];
  return [keep, { title: "Drop the fraction: floor()", edits }];
}
