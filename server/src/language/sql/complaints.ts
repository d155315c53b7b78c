import { type DialectName, DIALECTS } from "../../dialects";
import { codeTokens, isSymbol, isWord, type Token, unquote } from "./tokens";

/** What an engine's error says of a query. Drivers, runs and the editor all learn it here. */
export interface Complaint {
  /** The table or column that the engine does not know. */
  readonly unknown: { readonly kind: "table" | "column"; readonly name: string } | undefined;
  /** The name that the message is about, as the query has it: `[orders]`, `[shop, orders]`, or nothing. */
  readonly parts: readonly Token[];
  /** Any name that the message quotes or ends with. A guess, for when the engine gives no position. */
  readonly quoted: string | undefined;
  /** The engine has already said what may have been meant. */
  readonly hasHint: boolean;
  readonly isAmbiguous: boolean;
  readonly isMissing: boolean;
  readonly isSyntax: boolean;
  readonly isMisplacedAggregate: boolean;
}

const QUOTED = /(?:: |function (?:\w+\.)?|["'`])([\p{L}\p{N}_.]+)(?:\(\)|["'`]| does not exist|\.?$)/iu;

export function readComplaint(message: string, sql: string, dialect: DialectName): Complaint {
  const { names, missing, syntax, misplacedAggregate } = DIALECTS[dialect].errors;
  const [kind, pattern] = names.find(([, pattern]) => pattern.test(message)) ?? [];
  const subject = pattern?.exec(message)?.[1];
  return {
    unknown: subject && kind && kind !== "other" ? { kind, name: subject.replace(/.*\./s, "") } : undefined,
    parts: subject ? findName(subject.toLowerCase(), codeTokens(sql, dialect)) : [],
    quoted: QUOTED.exec(message)?.[1]?.replace(/\.$/, ""),
    hasHint: /did you mean|perhaps you meant/i.test(message),
    isAmbiguous: /ambiguous/i.test(message),
    isMissing: missing.test(message),
    isSyntax: syntax.test(message),
    isMisplacedAggregate: misplacedAggregate.test(message),
  };
}

/** An engine may qualify a name that the query leaves bare, as `shop.orders` for `orders`. */
function findName(subject: string, tokens: readonly Token[]): Token[] {
  const [name, qualifier] = subject.split(".").reverse();
  const spells = (token: Token | undefined, ...names: (string | undefined)[]): boolean =>
    token !== undefined && token.kind !== "string" && names.includes(unquote(token).toLowerCase());
  const places = tokens.flatMap((token, at) =>
    spells(token, name, subject) && !isSymbol(tokens[at + 1], ".") ? at : [],
  );
  const qualified = places.find((at) => isSymbol(tokens[at - 1], ".") && spells(tokens[at - 2], qualifier));
  const bare = places.find((at) => !isSymbol(tokens[at - 1], ".") && !isWord(tokens[at - 1], "as"));
  return (qualified === undefined ? [bare ?? places[0] ?? -1] : [qualified - 2, qualified]).flatMap(
    (at) => tokens[at] ?? [],
  );
}
