import { isSymbol, isWord, type Token } from "../tokens";
import type { TokenList } from "./token-list";
import type { Output, Reference } from "./types";
import { isNameToken, isReserved, opensOperand } from "./words";

/** What one item of a select list gives. `reference` is the first name that was found in it. */
export function readOutput(tokens: TokenList, from: number, to: number, reference: Reference | undefined): Output {
  const { all } = tokens;
  const first = all[from];
  const last = all[to - 1];
  if (from >= to || !first || !last) return { kind: "unnamed" };
  const chain = isNameToken(first) ? tokens.chainAt(from) : undefined;
  const star = chain && isSymbol(all[chain.next], ".") ? chain.next + 1 : from;
  if (isSymbol(all[star], "*") || first.text === "${allColumns}" || first.text === "${tableColumns}") {
    const hasExclusion = isWord(all[star + 1], "exclude", "except");
    const except = hasExclusion ? namesAt(tokens, star + 2) : [];
    return { kind: "star", qualifier: star > from ? chain!.parts : [], except };
  }
  const plain = chain && reference?.role === "column" && reference.start === first.start ? reference : undefined;
  if (chain?.next === to) return { kind: "named", name: last, reference: plain };
  // DuckDB's `name: value`.
  if (chain && isSymbol(all[from + 1], ":")) return { kind: "named", name: first, reference: undefined };

  const hasAs = isWord(all[to - 2], "as");
  const isAlias = hasAs || (isNameToken(last) && !isReserved(last) && endsValue(all[to - 2]));
  if (!isAlias) return { kind: "unnamed" };
  return { kind: "named", name: last, reference: chain?.next === to - (hasAs ? 2 : 1) ? plain : undefined };
}

function endsValue(token: Token | undefined): boolean {
  return !opensOperand(token) && !isSymbol(token, ".") && !isSymbol(token, "::") && !isWord(token, "over", "collate");
}

function namesAt(tokens: TokenList, index: number): Token[] {
  return isNameToken(tokens.all[index]) ? [tokens.all[index]] : tokens.namesIn(index);
}
