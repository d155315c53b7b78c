import type { Dialect } from "../../dialects";
import { isNameToken, isReserved } from "../../language/sql/scopes/words";
import { codeTokens, isSymbol, isWord, type Token } from "../../language/sql/tokens";
import type { Expression, Form } from "./shape";

/** From loose to tight. `&` stands for every operator that is not listed, and `sign` for one before its operand. */
const LEVELS = ["or xor", "and", "not", "= <> <=> is in between like ilike glob regexp rlike", "< <= > >="]
  .concat("&", "+ -", "* / % // div mod", "^ **", "collate at", "sign")
  .map((names) => names.split(" "));
const SAME_AS: Readonly<Record<string, string>> = { "==": "=", "!=": "<>", isnull: "is", notnull: "is", null: "is" };
const WORD_OPERATOR =
  /^(is( not)?( distinct from)?|(is|not ?)null|at time zone|(not )?(in|between|[ir]?like|glob|regexp)|and|x?or|div|mod|escape|collate)(?= |$)/;
const SYMBOL_OPERATOR = /^[-+*/%<>=!~^&|@#?]+$/;
const NILADIC = /^((current|utc)_(date|time|timestamp)|localtime(stamp)?)$/;
const UNIT = /^(to|(year|quarter|month|week|day|hour|minute|(milli|micro)?second)(s|_\w+)?)$/;
/** Reserved words that some engine takes for a column or a function. */
const ALSO_NAMES = ["end", "asc", "desc", "left", "right", "full", "exists"];

const levelOf = (name: string): number => LEVELS.findIndex((names) => names.includes(name));

/** Reads the expressions in any SQL by precedence, and steps over the rest. */
export class ExpressionReader {
  /** Each comes after its parts. */
  readonly nodes: Expression[] = [];
  /** By the place of the name that follows each, which may be its alias. */
  readonly named = new Map<number, Expression>();
  private readonly tokens: readonly Token[];
  private at = 0;

  constructor(
    text: string,
    readonly dialect: Dialect,
  ) {
    this.tokens = codeTokens(text, dialect.name);
    this.group(0, "");
  }

  private word(at = this.at): string {
    return this.tokens[at]?.text.toLowerCase() ?? "";
  }

  private take(word: string): boolean {
    return this.word() === word && ++this.at > 0;
  }

  /** Makes a node of the tokens from `first` to here. */
  private node(form: Form, name: string, first: number, parts: Expression[] = [], own = first): Expression {
    const [start, end] = [this.tokens[first]?.start ?? 0, this.tokens[this.at - 1]?.end ?? 0];
    const lead = this.word(/^(distinct|all|by)$/.test(this.word(first - 1)) ? first - 2 : first - 1);
    const node: Expression = { form, name, start, end, parts, lead, token: this.tokens[own] ?? { start, end } };
    for (const part of parts) part.parent = node;
    this.nodes.push(node);
    return node;
  }

  private sequence(closer: string): Expression[] {
    const parts: Expression[] = [];
    const isColumnNamedEnd = (): boolean => closer === "end" && /^(case|when|then|else)$/.test(this.word(this.at - 1));
    while (this.at < this.tokens.length && (isColumnNamedEnd() || !this.take(closer))) {
      const part = this.expression(0);
      const alias = this.tokens[this.word() === "as" ? this.at + 1 : this.at];
      if (part && alias) this.named.set(alias.start, part);
      if (part) parts.push(part);
      else this.at++;
    }
    return parts;
  }

  private group(first: number, closer: string): Expression {
    const isQuery = /^(select|with|values|from)$/.test(this.word());
    const parts = this.sequence(closer);
    return this.node(isQuery ? "query" : parts.length === 1 && closer !== "]" ? "group" : "other", "", first, parts);
  }

  private expression(least: number): Expression | undefined {
    const first = this.at;
    let left = this.prefixed();
    while (left) {
      const own = this.at;
      const written = this.operator();
      const bare = written.replace(/^not | .*/g, "");
      const name = SAME_AS[bare] ?? bare;
      const known = levelOf(this.dialect.bindsLike?.[name] ?? name);
      const level = known < 0 ? levelOf("&") : known;
      const rest = written && level >= least && (written.endsWith("null") ? [] : this.rightOf(name, level));
      if (!rest) {
        this.at = own;
        break;
      }
      const form = level < levelOf("=") ? "logic" : level < levelOf("&") ? "comparison" : "operator";
      left = this.node(form, name, first, [left, ...rest], own);
      left.isNegated = written.includes("not");
    }
    return left;
  }

  /** Empty when there is none here. */
  private operator(): string {
    const { tokens, at } = this;
    const words = WORD_OPERATOR.exec([0, 1, 2, 3].map((ahead) => this.word(at + ahead)).join(" "))?.[0];
    this.at += words?.split(" ").length ?? 0;
    let symbols = "";
    const goesOn = (): boolean => tokens[this.at]?.start === tokens[this.at - 1]?.end && !/^[-+]$/.test(this.word());
    while (!words && SYMBOL_OPERATOR.test(this.word()) && (!symbols || goesOn())) symbols += this.word(this.at++);
    return words ?? symbols;
  }

  private rightOf(name: string, level: number): Expression[] | undefined {
    if (name === "in" && !/^(select|with|values|from)$/.test(this.word(this.at + 1)) && this.take("("))
      return this.sequence(")");
    const right = this.expression(level + 1);
    const high = right && name === "between" && this.take("and") ? this.expression(level + 1) : undefined;
    return right && (high ? [right, high] : [right]);
  }

  private prefixed(): Expression | undefined {
    const [first, name] = [this.at, this.word()];
    if (!/^(not|[-+~!])$/.test(name)) return this.suffixed();
    this.at++;
    const operand = this.expression(levelOf(name === "not" ? name : "sign"));
    if (!operand) this.at = first;
    return operand && this.node(/^(not|!)$/.test(name) ? "logic" : "operator", name, first, [operand]);
  }

  private suffixed(): Expression | undefined {
    const first = this.at;
    let value = this.primary();
    while (value && /^(::|[[.])$/.test(this.word())) {
      const [own, name] = [this.at, this.word(this.at++)];
      const inside = name === "[" ? this.sequence("]") : [];
      const type = name === "[" ? name : this.word(this.at++);
      if (name === "::" && !this.take("precision") && this.take("(")) inside.push(...this.sequence(")"));
      value = this.node(name === "::" ? "cast" : "other", type, first, [value, ...inside], own);
    }
    return value;
  }

  private primary(): Expression | undefined {
    const { tokens } = this;
    const [first, name, token] = [this.at, this.word(), tokens[this.at]];
    if (this.take("(") || this.take("[")) return this.group(first, name === "(" ? ")" : "]");
    if (this.take("case")) return this.node("case", "", first, this.sequence("end"));
    const isLiteral = token?.kind === "number" || token?.kind === "string" || isWord(token, "null", "true", "false");
    const isKeyword = (isReserved(token) && !ALSO_NAMES.includes(name)) || name === "qualify";
    if (!isLiteral && (isKeyword || !isNameToken(token))) return undefined;
    this.at++;
    // The rest of a number such as 1_000.
    if (token?.kind === "number" && this.word().startsWith("_") && tokens[this.at]?.start === token.end) this.at++;
    if (isLiteral) return this.node("literal", name, first);
    const interval = name === "interval" && this.interval(first);
    if (interval) return interval;
    const typed = tokens[this.at]?.kind === "string" ? this.primary() : undefined;
    if (typed) return this.node("cast", name, first, [typed]);
    while (isSymbol(tokens[this.at], ".") && isNameToken(tokens[this.at + 1])) this.at += 2;
    return this.take("(") ? this.call(name, first) : this.node(NILADIC.test(name) ? "call" : "name", name, first);
  }

  /** Undefined for a column of that name. */
  private interval(first: number): Expression | undefined {
    const [count, isQuoted] = [this.nodes.length, this.tokens[this.at]?.kind === "string"];
    const amount = isQuoted ? this.primary() : this.expression(levelOf("+"));
    const hasUnit = isQuoted || UNIT.test(this.word());
    while (UNIT.test(this.word())) this.at++;
    if (amount && hasUnit) return this.node("cast", "interval", first, [amount]);
    [this.at, this.nodes.length] = [first + 1, count];
    return undefined;
  }

  private call(name: string, first: number): Expression {
    const isQuery = /^(select|with)$/.test(this.word());
    const parts = isQuery ? [this.group(this.at - 1, ")")] : this.sequence(")");
    const type = /^(try_)?cast$/.test(name) && parts.find(({ lead }) => lead === "as");
    if (type) return this.node("cast", type.name, first, parts);
    while (this.take("over") || this.take("filter") || (this.take("within") && this.take("group"))) {
      const clause = this.primary();
      if (clause) parts.push(clause);
    }
    return this.node("call", name, first, parts);
  }
}
