import { LIMITS } from "../../base/limits";
import type { Dialect, Guards } from "../../dialects";
import { isSymbol, type Token } from "../../language/sql/tokens";
import { EngineError } from "../engine";
import { refuse } from "./refuse";

// The planner wraps a rule's SQL, and macros expand inside it, so this is looser than the limit on what users write.
const DEEPEST_NESTING = LIMITS.sqlNesting * 5;

/** The guards read tokens, so this refuses the few spellings that an engine would split in another way. */
export function checkLexing(sql: string, tokens: readonly Token[], { lexing, guards }: Dialect): void {
  const nul = sql.indexOf("\0");
  if (nul >= 0) throw new EngineError("refused", "The query holds a NUL character.", { position: nul });
  let depth = 0;
  let afterEscapeString = false;
  for (const token of tokens) {
    if (token.kind === "comment") {
      checkComment(sql, token, guards);
      continue;
    }
    if (token.kind === "variable" || token.kind === "dateVariable") refuse(token, "This variable has no value here.");
    if (token.unclosed) throw new EngineError("sql", "This quote is never closed.", { position: token.start });
    if (isSymbol(token, ")")) depth--;
    if (isSymbol(token, "(") && ++depth > DEEPEST_NESTING) refuse(token, "The query is nested too deeply.");
    // MariaDB reads `\Ninto` as NULL INTO.
    if (isSymbol(token, "\\")) refuse(token, "A backslash is only allowed inside quotes.");
    if (!lexing.hasDollarQuotes && lexing.escapes !== "afterE") continue;

    // To such an engine, any character past ASCII can be part of a name or of a dollar quote's tag.
    if (isSymbol(token, "$")) refuse(token, "A query takes no parameters. Put a name with a $ in double quotes.");
    const isString = token.kind === "string";
    if (isString && token.text[0] !== "'" && /[\w\P{ASCII}]/u.test(sql[token.start - 1] ?? "")) {
      refuse(token, "Put a space before this string.");
    }
    if (isString && afterEscapeString && token.text.includes("\\")) {
      refuse(token, "Join this to the E'' string before it with ||.");
    }
    afterEscapeString = isString && (afterEscapeString || /^e/i.test(token.text));
  }
}

function checkComment(sql: string, comment: Token, { needless, refusedComments }: Guards): void {
  const endsAtLoneReturn = !comment.text.startsWith("/*") && /^\r+[^\r\n]/.test(sql.slice(comment.end));
  if (endsAtLoneReturn && !needless.includes("loneReturn")) {
    refuse(comment, "This comment ends in a carriage return with no line feed, so the engine would read on.");
  }
  for (const [pattern, reason] of refusedComments) if (pattern.test(comment.text)) refuse(comment, reason);
}
