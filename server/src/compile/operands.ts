import { TokenList } from "../sql/scopes/token-list";
import { isNameToken, isReserved, opensOperand } from "../sql/scopes/words";
import { isSymbol, isWord, type Token } from "../sql/tokens";

/** Tells where the operands of expanded SQL end. Places are indexes of tokens, and ends are exclusive. */
export class Operands {
  readonly tokens: TokenList;

  constructor(protected readonly all: readonly Token[]) {
    this.tokens = new TokenList(all);
  }

  /** The end of the operand that starts here: a literal, name, call, CASE or parenthesis, with its sign and casts. */
  operandEnd(start: number): number | undefined {
    const { all, tokens } = this;
    let end = this.bareEnd(this.isSign(start) ? start + 1 : start);
    while (end !== undefined && isSymbol(all[end], "::")) {
      end += isWord(all[end + 2], "precision") ? 3 : 2;
      if (isSymbol(all[end], "(")) end = tokens.after(end);
    }
    return end;
  }

  protected isSign(at: number): boolean {
    return (isSymbol(this.all[at], "-") || isSymbol(this.all[at], "+")) && opensOperand(this.all[at - 1]);
  }

  protected bareEnd(start: number): number | undefined {
    const { all, tokens } = this;
    const token = all[start];
    if (isSymbol(token, "(")) return tokens.after(start);
    if (isWord(token, "case")) return this.caseMarks(start).at(-1)! + 1;
    if (token?.kind === "number" || token?.kind === "string" || isWord(token, "null", "true", "false"))
      return start + 1;
    if (!isNameToken(token) || isReserved(token)) return undefined;
    let end = tokens.chainAt(start).next;
    if (all[end]?.kind === "string") return end + 1;
    if (!isSymbol(all[end], "(")) return end;
    end = tokens.after(end);
    if (isWord(all[end], "within")) end = tokens.after(end + 2);
    if (isWord(all[end], "filter")) end = tokens.after(end + 1);
    return isWord(all[end], "over") ? tokens.after(end + 1) : end;
  }

  /** The places of a CASE's own WHEN, THEN and ELSE, and last its END. */
  protected caseMarks(start: number): number[] {
    const marks: number[] = [];
    for (let at = start + 1, depth = 0; at < this.all.length; at = this.tokens.after(at)) {
      if (isWord(this.all[at], "case")) depth++;
      else if (isWord(this.all[at], "end") && depth-- === 0) return [...marks, at];
      else if (depth === 0 && isWord(this.all[at], "when", "then", "else")) marks.push(at);
    }
    return [...marks, this.all.length];
  }
}
