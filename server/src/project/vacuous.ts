// SQL and arguments that every engine accepts, but with which a rule's verdict would not depend on its data.
import { type Location, replaceWith } from "../base/text/location";
import type { DialectName } from "../dialects";
import { writeArgument } from "../language/model/arguments";
import { BUILT_IN_PREFIX } from "../language/model/built-in";
import type { Field, Fields } from "../language/model/fields";
import { bare, type Findings } from "../language/model/findings";
import { holdsSql } from "../language/model/key";
import type { Argument } from "../language/model/types";
import { parseNumber } from "../language/model/values";
import { flatTokens, TokenList } from "../language/sql/scopes/token-list";
import { isSymbol, isWord, splitAtCommas, type Token } from "../language/sql/tokens";

const AGGREGATE = /^(count(_if)?|sum|total|avg|min|max|median|stddev\w*|bool_(and|or))$/i;
const CHANGES_ROW_COUNT = /^(group|having|qualify|union|intersect|except|offset)$/i;
const KEEPS_OR_MAKES_ROWS = /^(over|un(nest|list)|generate_\w+|regexp_matches|\w+_(to_table|each|elements|keys)\w*)$/i;
const TESTS = /^([<>]=?|==?|<>|!=|is|in|i?like|between|regexp|not)$/i;
const CAP = /^(?:limit (\d+)|fetch (?:first|next) (\d*) ?rows? only)/i;
const ISO_TIME = /^\d{4}-\d\d-\d\d([ T][\d:.]+)?$/;
const ORDERED_AS_TEXT = /^(\d\d:\d\d|[A-Za-z])/;

export function checkVacuous(fields: Fields, dialect: DialectName | undefined): void {
  const { byName, findings } = fields;
  for (const field of byName.values()) {
    const isBuiltIn = field.setting.key.file.startsWith(BUILT_IN_PREFIX);
    if (field.key.isMeasure) checkBounds(field, "min", "max", findings);
    if (field.key.isMeasure && isBuiltIn) checkBounds(field, "first", "last", findings);
    if (holdsSql(field.key) && !isBuiltIn) new SqlCheck(field, dialect, fields).run();
  }
}

function checkBounds({ bindings }: Field, lower: string, upper: string, findings: Findings): void {
  const [low, high] = [bindings.get(lower), bindings.get(upper)];
  if (!low || !high || !areReversed(boundOf(low), boundOf(high), true)) return;
  const message = `Nothing is between ${lower} ${writeArgument(low)} and ${upper} ${writeArgument(high)}. Give the lower bound first.`;
  findings.error(high.location, "reversed-bounds", message);
}

/** As SQL would spell it, and empty for what has no order. */
function boundOf(argument: Argument): string {
  if (argument.type === "duration") return argument.seconds;
  return argument.type === "number" || argument.type === "text" ? writeArgument(argument) : "";
}

/** In a user's SQL, text such as 'b' sorts as the column's collation says, so only numbers and dates are judged. */
function areReversed(low: string, high: string, isTemplate: boolean): boolean {
  const [a = "", b = ""] = [low, high].map((bound) => bound.replace(/^'|'$/g, ""));
  if (isTemplate ? parseNumber(a) && parseNumber(b) : parseNumber(low) && parseNumber(high))
    return Number(a) > Number(b);
  // A day lasts until its end, so only what both bounds spell out is compared.
  if (ISO_TIME.test(a) && ISO_TIME.test(b)) return a.replace("T", " ").slice(0, b.length) > b.replace("T", " ");
  return isTemplate && ORDERED_AS_TEXT.test(a) && ORDERED_AS_TEXT.test(b) && a.slice(0, b.length) > b;
}

function isLiteral(token: Token | undefined): boolean {
  return token?.kind === "number" || token?.kind === "string";
}

class SqlCheck {
  private readonly tokens: TokenList;
  private readonly all: readonly Token[];
  private readonly findings: Findings;

  constructor(
    private readonly field: Field,
    dialect: DialectName | undefined,
    private readonly fields: Fields,
  ) {
    this.findings = fields.findings;
    this.all = flatTokens(field.value.text, dialect);
    this.tokens = new TokenList(this.all);
  }

  run(): void {
    const givesFailedRows = this.field.key.isMeasure && this.field.key.type === "query";
    if (givesFailedRows) this.checkLimit();
    if (givesFailedRows && this.givesOneRow()) {
      const key = bare(this.field.setting.key);
      const message = `This query always gives one row, which would count as one failed row. To judge its number, use "metric".`;
      this.findings.error(key, "one-row", message, [
        { title: "Use metric", edits: [{ location: key, text: "metric" }] },
      ]);
    }
    for (const [at, token] of this.all.entries()) {
      if (isWord(token, "null")) this.checkNull(at);
      else if (isWord(token, "in")) this.checkList(at);
      else if (isWord(token, "count")) this.checkCount(at);
      else if (isWord(token, "between")) this.checkBetween(at);
      else if (isLiteral(token)) this.checkLiteral(at);
    }
  }

  /** A query pasted from a console often ends in LIMIT, which caps the count that the thresholds judge. */
  private checkLimit(): void {
    const { tokens, all, fields } = this;
    const [at] = tokens.findAll(0, all.length, (index) => tokens.isKeyword(index, "limit", "fetch"));
    if (at === undefined) return;
    const clause = all.slice(at).map(({ text }) => text);
    const [, limit, fetched] = CAP.exec(clause.join(" ")) ?? [];
    if (limit === undefined && fetched === undefined) return;
    const most = Number(limit ?? (fetched || 1));
    const isReachable = (text: string): boolean => {
      const [, orEqual, bound] = /^>(=?)\s*(\d+)$/.exec(text) ?? [];
      return Number(bound) < most + (orEqual ? 1 : 0);
    };
    const thresholds = ["warn", "fail"].flatMap((key) => fields.text(key) ?? []);
    if (thresholds.every(isReachable) && (fields.text("verify") ?? "value").toLowerCase() === "value") return;
    const message = `With ${clause[0]?.toUpperCase()}, at most ${most} failed rows are counted, however many there are. Remove it: only the count is read.`;
    this.findings.error(this.place(at, at + 1), "capped-count", message);
  }

  /** Finds `'delay' IS NULL` and `a = 1 OR 2`. */
  private checkLiteral(at: number): void {
    const [before, literal, next, ...rest] = [-1, 0, 1, 2, 3].map((offset) => this.all[at + offset]);
    const startsTest = !before || isWord(before, "and", "or", "where", "when") || isSymbol(before, "(");
    if (startsTest && literal?.kind === "string" && isWord(next, "is") && rest.some((one) => isWord(one, "null"))) {
      const message = `${literal.text} is text, which is never NULL. For a column, take the quotes off.`;
      if (!literal.text.includes("$")) this.findings.error(this.place(at, at), "constant-condition", message);
    } else if (isWord(before, "or") && (!next || isWord(next, "and", "or", "then") || isSymbol(next, ")"))) {
      const message = `OR ${literal?.text} compares nothing. Repeat the comparison, or write IN (...).`;
      if (literal?.text !== "0") this.findings.error(this.place(at - 1, at), "constant-condition", message);
    }
  }

  private givesOneRow(): boolean {
    const { tokens, all } = this;
    const outer = (test: (token: Token | undefined) => boolean): number[] =>
      tokens.findAll(0, all.length, (at) => test(all[at]));
    const [select] = outer((token) => isWord(token, "select"));
    // A macro may bring a clause.
    const mayChange = outer(
      (token) => CHANGES_ROW_COUNT.test(token?.text ?? "") || /^\$\{\w+$/.test(token?.text ?? ""),
    );
    if (select === undefined || mayChange.length > 0) return false;
    const clauses = outer((token) => isWord(token, "from", "where"));
    const end = clauses.find((at) => at > select) ?? all.length;
    if (all.slice(select, end).some(({ text }) => KEEPS_OR_MAKES_ROWS.test(text))) return false;
    for (let at = select; at < end; at = clauses.length > 0 && tokens.holdsQuery(at) ? tokens.after(at) : at + 1) {
      // With two arguments, SQLite's min and max are plain functions.
      const [argument = [], second] = splitAtCommas(this.groupAt(at + 1));
      if (AGGREGATE.test(all[at]?.text ?? "") && argument.length > 0 && !second) return true;
    }
    return false;
  }

  private checkNull(at: number): void {
    const [before, after] = [this.all[at - 1], this.all[at + 1]];
    const operator = [before, after].find((token) => /^(==?|<>|!=)$/.test(token?.text ?? ""));
    if (isWord(before, "when") && isWord(after, "then")) {
      const message = "Nothing equals NULL, so this branch is never taken. Write CASE WHEN ... IS NULL.";
      return this.findings.error(this.place(at, at), "null-comparison", message);
    }
    if (!operator || isWord(before, "is", "not")) return;
    const test = operator.text.startsWith("=") ? "IS NULL" : "IS NOT NULL";
    const place = operator === before ? this.place(at - 1, at) : this.place(at, at + 1);
    const isSpaced = /\s/.test(this.field.value.text[operator.start - 1] ?? "");
    const fixes = operator === before ? [replaceWith(place, isSpaced ? test : ` ${test}`)] : undefined;
    this.findings.error(place, "null-comparison", `A comparison with NULL is never true. Write ${test}.`, fixes);
  }

  private checkList(at: number): void {
    const members = this.tokens.holdsQuery(at + 1) ? [] : splitAtCommas(this.groupAt(at + 1));
    const [found] = members.find((member) => member.length === 1 && isWord(member[0], "null")) ?? [];
    if (!found) return;
    const index = this.all.indexOf(found);
    const [severity, fault] = isWord(this.all[at - 1], "not")
      ? (["error", "With NULL in its list, NOT IN is true for no row."] as const)
      : (["warning", "IN never finds NULL."] as const);
    const message = `${fault} Take it out of the list, and test for it with IS NULL.`;
    this.findings[severity](this.place(index, index), "null-comparison", message);
  }

  private checkCount(at: number): void {
    const { tokens, all } = this;
    const close = tokens.closerOf(at + 1) ?? at;
    const outer = tokens.findAll(at + 2, close, () => true).map((index) => all[index]?.text ?? "");
    const results = tokens.findAll(at + 2, close, (index) => isWord(all[index], "then", "else"));
    const isNeverNull = (index: number): boolean =>
      isLiteral(all[index + 1]) && isWord(all[index + 2], "when", "else", "end");
    if (isWord(all[at + 2], "case") && isWord(all[close - 3], "else") && results.every(isNeverNull)) {
      const message = "count counts every row that is not NULL, so with this ELSE it counts them all. Remove the ELSE.";
      return this.findings.error(this.place(close - 3, close - 2), "counted-condition", message);
    }
    const isIf = isWord(all[at + 2], "if", "iif") && tokens.closerOf(at + 3) === close - 1;
    const [, ...branches] = isIf ? splitAtCommas(this.groupAt(at + 3)) : [];
    if (branches.length === 2 && branches.every((branch) => branch.length === 1 && isLiteral(branch[0]))) {
      const message =
        "count counts every row that is not NULL, so it counts them all. Write NULL for those to leave out.";
      return this.findings.error(this.place(at + 2, close - 1), "counted-condition", message);
    }
    // `count(a > b OR NULL)` is right, and `<<` or `#>` is no comparison.
    const isMeant = /(^| )(case|distinct|select|or null|null or|[[{]|[<>#@-] [<>]|< @|< ->)( |$)/i.test(
      outer.join(" "),
    );
    if (isMeant || !outer.some((text) => TESTS.test(text))) return;
    const condition = this.field.value.text.slice(all[at + 2]?.start, all[close - 1]?.end);
    const place = this.place(at + 2, close - 1);
    const meant = `CASE WHEN ${condition} THEN 1 END`;
    const message = `count counts the rows where this is false too. Write count(${meant}).`;
    this.findings.error(place, "counted-condition", message, [replaceWith(place, meant)]);
  }

  private checkBetween(at: number): void {
    const low = this.literalAt(at + 1);
    if (!isWord(this.all[low.next], "and")) return;
    const high = this.literalAt(low.next + 1);
    const next = this.all[high.next];
    const goesOn = next?.kind === "symbol" ? !/[),;]/.test(next.text) : isWord(next, "div", "mod", "at");
    if (goesOn || !areReversed(low.value, high.value, false)) return;
    const place = this.place(at + 1, high.next - 1);
    const swapped = `${high.text} AND ${low.text}`;
    const message = `Nothing is between these bounds. Give the lower one first: ${swapped}.`;
    this.findings.error(place, "reversed-bounds", message, [replaceWith(place, swapped)]);
  }

  /** A signed number, text that may have a type before it, or a template's parameter. */
  private literalAt(at: number): { value: string; text: string; next: number } {
    const { all, field } = this;
    const sign = isSymbol(all[at], "-") ? "-" : "";
    const last = sign || isWord(all[at], "date", "timestamp") ? at + 1 : at;
    const token = all[last];
    const argument = token?.kind === "variable" ? field.bindings.get(token.text.slice(2, -1)) : undefined;
    const value = sign + (argument ? boundOf(argument) : (token?.text ?? ""));
    return { value, text: field.value.text.slice(all[at]?.start, token?.end), next: last + 1 };
  }

  /** What is in the parentheses that open at this index, if any do. */
  private groupAt(open: number): Token[] {
    return this.all.slice(open + 1, this.tokens.closerOf(open) ?? open);
  }

  private place(first: number, last: number): Location {
    const { value, location } = this.field;
    return value.locate(this.all[first]?.start, this.all[last]?.end) ?? location;
  }
}
