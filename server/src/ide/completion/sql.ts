import type { Span } from "../../base/text/location";
import type { Key } from "../../language/model/key";
import { isTemporal } from "../../language/sql/catalog";
import { functionsOf } from "../../language/sql/functions";
import { outlineOf } from "../../language/sql/scopes/read";
import { ctesInSight, outwards, Resolver, type ScopeColumn } from "../../language/sql/scopes/resolve";
import { flatTokens } from "../../language/sql/scopes/token-list";
import type { Reference } from "../../language/sql/scopes/types";
import { isSymbol, isWord, type Token, tokenize, unquote } from "../../language/sql/tokens";
import type { FileContext } from "../context";
import type { Place, RawValue } from "../place";
import { Schema } from "../schema";
import { columnItem, type Completions, type Item, spanAround } from "./items";
import { joinConditions, joinedTables } from "./joins";
import { keywordItems, type KeywordPlace } from "./keywords";
import { columnItems, tableCompletions } from "./names";
import {
  boundVariableItems,
  builtInVariableItem,
  dateVariableItems,
  sqlVariableItems,
  variableSpan,
} from "./variables";

// Stands in for the word being typed, which may be missing, or for now a keyword, as `or` is on the way to `orders`.
const MARK = "dq_cursor";

export function completeSql(context: FileContext, place: Place, key: Key, value: RawValue): Completions | undefined {
  const schema = Schema.at(context, place.path).forKey(place.setting!);
  const at = place.offset - value.start;
  const isAtCursor = (token: Token): boolean =>
    token.start < at && (at < token.end || (at === token.end && isOpenEnded(token)));
  const comment = tokenize(value.text, schema.dialect).find((token) => token.kind === "comment" && isAtCursor(token));
  const token = flatTokens(value.text, schema.dialect).find(isAtCursor);
  const variable = variableSpan(context.tree.text, place);
  if (comment || /(?<![\p{L}\p{N}_"])\d+\.$/u.test(place.before)) return undefined;
  if (token?.kind === "string") {
    return variable && context.tree.text[variable.start + 1] === "["
      ? { span: variable, items: dateVariableItems() }
      : undefined;
  }
  if (variable) return { span: variable, items: sqlVariableItems(context, place) };

  const word =
    token?.kind === "quoted"
      ? { start: token.start, end: token.unclosed ? at : token.end }
      : spanAround(value.text, at, /[\p{L}\p{M}\p{N}_]/u);
  if (/^\d/.test(value.text.slice(word.start, word.end))) return undefined;
  const span = { start: value.start + word.start, end: value.start + word.end };
  const isFirst = value.text.slice(0, word.start).trim() === "";
  if (key.type === "partition" && isFirst)
    return { span, items: columnItems(schema.own, "", ({ kind }) => isTemporal(kind)) };

  const marked = value.text.slice(0, word.start) + MARK + value.text.slice(word.end);
  const { references } = outlineOf(marked, schema.dialect, key.type === "query");
  const reference = references.find(({ start, end }) => start <= word.start && word.start < end);
  if (!reference) return undefined;
  const cursor = new SqlCursor(context, place, schema, reference, span);
  const completions = cursor.complete();
  return key.type === "metric" && isFirst
    ? { ...completions, items: [...completions.items, ...keywordItems("start")] }
    : completions;
}

function isOpenEnded(token: Token): boolean {
  return token.unclosed === true || (token.kind === "comment" && !token.text.startsWith("/*"));
}

class SqlCursor {
  private readonly resolver: Resolver;
  private readonly qualifier: readonly Token[];

  constructor(
    private readonly context: FileContext,
    private readonly place: Place,
    private readonly schema: Schema,
    private readonly reference: Reference,
    private readonly span: Span,
  ) {
    this.resolver = new Resolver(schema);
    const marked = reference.parts.findIndex(({ text }) => text.includes(MARK));
    this.qualifier = reference.parts.slice(0, marked);
  }

  complete(): Completions {
    const { reference, span, qualifier } = this;
    if (reference.role === "table") return this.tables();
    if (qualifier.length > 0) return { span, items: this.qualifiedColumns() };
    if (reference.role === "word") return { span, items: keywordItems(this.keywordPlace()) };
    if (reference.clause === "using") return { span, items: this.sharedColumns() };
    return { span, items: this.operands() };
  }

  private tables(): Completions {
    const { context, place, reference, resolver, schema, span, qualifier } = this;
    const typed = context.tree.text.slice(span.start, place.offset);
    const schemaName = qualifier.length > 0 ? unquote(qualifier.at(-1)!) : undefined;
    const tables = tableCompletions(schema, schemaName, typed, span, (...parts) => schema.sqlName(...parts));
    if (schemaName !== undefined) return tables;
    const ctes = ctesInSight(reference.scope.ctes).map(({ name }): Item => ({
      label: name.text,
      kind: "table",
      origin: "WITH",
    }));
    const isLastWord = /^[ \t]*([\r\n)]|$)/.test(context.tree.text.slice(span.end, span.end + 20));
    const joins = isWord(reference.previous, "join") && isLastWord ? joinedTables(reference, resolver, schema) : [];
    const hasRows = schema.ownName !== undefined || place.path[0]!.kind === "template";
    const parameters = boundVariableItems(context, place).filter(({ detail }) => detail === "table");
    const rows = hasRows ? [builtInVariableItem("tableName")] : [];
    return { ...tables, items: [...joins, ...rows, ...parameters, ...ctes, ...tables.items] };
  }

  private qualifiedColumns(): Item[] {
    const { resolver, qualifier, reference } = this;
    const relation = resolver.relationNamed(qualifier, reference.scope);
    return (relation ? resolver.columnsOf(relation).list : []).map((column) => this.column(column));
  }

  private sharedColumns(): Item[] {
    const { scope, relation } = this.reference;
    const namesIn = (each: typeof relation): string[] =>
      this.resolver.columnsOf(each!).list.map(({ name }) => name.toLowerCase());
    const earlier = new Set(scope.relations.slice(0, scope.relations.indexOf(relation!)).flatMap(namesIn));
    return this.resolver
      .columnsOf(relation!)
      .list.filter(({ name }) => earlier.has(name.toLowerCase()))
      .map((column) => this.column(column));
  }

  private operands(): Item[] {
    const { context, place, reference, resolver, schema } = this;
    const { scope, clause, previous } = reference;
    const hasCall = context.tree.text[this.span.end] === "(";
    const functions = functionsOf(schema.dialect).map(({ name, parameters, help }): Item => {
      const item: Item = { label: name, kind: "function", detail: `(${parameters.join(", ")})`, documentation: help };
      if (hasCall || parameters.length === 0) return hasCall ? item : { ...item, insert: `${name}()` };
      return { ...item, insert: `${name}(`, after: ")", next: "signature" };
    });
    if (hasCall) return functions;
    const joins = clause === "on" && isWord(previous, "on") ? joinConditions(reference, resolver, schema) : [];
    const aliases = ["group", "having", "order"].includes(clause)
      ? resolver.aliasesOf(scope).map((each) => this.column(each))
      : [];
    const { columns, relations } = this.inSight();
    const variables = boundVariableItems(context, place).filter(({ detail }) => detail !== "table");
    const keywords = keywordItems(isSymbol(previous, "(") ? "parenthesis" : "operand");
    return [
      ...joins,
      ...variables,
      ...aliases,
      ...columns,
      ...relations,
      builtInVariableItem("date"),
      ...functions,
      ...keywords,
    ];
  }

  /** A column is qualified when its bare name would be ambiguous, or would mean an inner relation's. */
  private inSight(): { columns: Item[]; relations: Item[] } {
    const { resolver, schema } = this;
    const columns: Item[] = [];
    const relations = new Map<string, Item>();
    const counts = new Map<string, number>();
    for (const scope of outwards(this.reference.scope)) {
      const visible = scope.relations.filter((each) => !relations.has(resolver.nameOf(each)?.toLowerCase() ?? ""));
      for (const { name } of visible.flatMap((each) => resolver.columnsOf(each).list)) {
        counts.set(name.toLowerCase(), (counts.get(name.toLowerCase()) ?? 0) + 1);
      }
      for (const relation of visible) {
        const name = resolver.nameOf(relation);
        const spelt = relation.alias?.text ?? (name && schema.sqlName(name));
        for (const column of resolver.columnsOf(relation).list) {
          const item = { ...this.column(column), origin: name };
          const isShared = spelt !== undefined && counts.get(column.name.toLowerCase())! > 1;
          columns.push(
            isShared ? { ...item, label: `${name}.${column.name}`, insert: `${spelt}.${item.insert}` } : item,
          );
        }
        const detail = relation.alias && resolver.tableOf(relation)?.name;
        if (name) relations.set(name.toLowerCase(), { label: name, kind: "alias", insert: spelt, detail });
      }
    }
    return { columns, relations: [...relations.values()] };
  }

  private column({ name, origin, definition }: ScopeColumn): Item {
    return columnItem({ name, type: origin?.column.type }, definition?.text ?? this.schema.sqlName(name));
  }

  private keywordPlace(): KeywordPlace {
    const { previous, clause, scope } = this.reference;
    if (isWord(previous, "as") || isSymbol(previous, ".") || isSymbol(previous, "::")) return "nothing";
    // Where a new alias can stand, `o` must not turn into ON.
    const typed = this.context.tree.text.slice(this.span.start, this.place.offset);
    const mayBeAlias = (clause === "from" || clause === "select") && this.place.before !== typed;
    if (mayBeAlias && !/^($|[A-Z]{2})/.test(typed)) return "nothing";
    if (isWord(previous, "is")) return "is";
    if (isWord(previous, "group", "order", "partition")) return "by";
    if (isWord(previous, "left", "right", "full", "inner", "cross", "outer", "natural")) return "join";
    const isRow = scope.outputs.length === 0 && scope.relations.length === 1;
    if (clause === "other") return isRow ? "operator" : "start";
    return clause;
  }
}
