import { UserError } from "../../base/errors";
import { cached } from "../../base/text/groups";
import type { Location, Span } from "../../base/text/location";
import { MappedText } from "../../base/text/mapped";
import type { Sql } from "../../language/model/types";
import type { Column, Table } from "../../language/sql/catalog";
import type { ExpansionTarget } from "../expand";
import { type ColumnReference, columnReferences } from "../references";
import { inferKind, type Kind } from "./kinds";
import { ExpressionReader } from "./read";
import { type Expression, valuesOf } from "./shape";

/** Gives the SQL to put in a node's place, if any, or throws a `UserError`. The node's parts have had their turn. */
export type Trap = (node: Expression, tree: SqlTree) => MappedText | undefined;

export interface Edit extends Span {
  readonly sql: MappedText;
}

/** The expressions of expanded SQL, with what the catalog says of them. */
export class SqlTree extends ExpressionReader {
  private readonly kinds = new Map<Expression, Kind>();
  /** In the order of the text. */
  private readonly edits: Edit[] = [];
  private references?: ReadonlyMap<number, ColumnReference>;

  constructor(
    readonly expanded: MappedText,
    readonly source: Sql["source"],
    private readonly rows: ExpansionTarget,
  ) {
    super(expanded.text, rows.dialect);
  }

  /** The rule's own. */
  get table(): Table | undefined {
    return this.rows.table;
  }

  referenceOf({ form, start }: Expression): ColumnReference | undefined {
    this.references ??= new Map(
      columnReferences(this.expanded.text, this.rows).map((one) => [one.reference.start, one]),
    );
    return form === "name" ? this.references.get(start) : undefined;
  }

  columnOf(node: Expression): Column | undefined {
    return this.referenceOf(node)?.column.origin?.column;
  }

  /** The expression that a name is the alias of. */
  definitionOf(node: Expression): Expression | undefined {
    return this.named.get(this.referenceOf(node)?.column.definition?.start ?? -1);
  }

  kindOf(node: Expression): Kind {
    // In this order, a long chain of operators takes no depth of calls.
    const wanted = this.kinds.size === 0 ? this.nodes : [node];
    for (const each of wanted) {
      // A recursive query defines a name by itself.
      cached(this.kinds, each, () => (this.kinds.set(each, "other"), inferKind(each, this)));
    }
    return this.kinds.get(node) ?? "other";
  }

  /** Whether the value may be a cell as it is, which under loose types need not be of its column's kind. */
  isStored(node: Expression): boolean {
    return node.form === "name" || valuesOf(node).some((value) => this.isStored(value));
  }

  /** Where the SQL itself has a node's token, or the macro that was given it. Undefined for a filter's or a macro's own. */
  placeOf({ token }: Expression): Location | undefined {
    const place = this.expanded.locate(token.start, token.end);
    const [from, to] = place ? [place.start, place.end].map((at) => this.source.offsetOf(place.file, at)) : [];
    return from !== undefined && this.source.text.slice(from, to).includes(this.textOf(token)) ? place : undefined;
  }

  /** Whether the SQL itself has the node's token, outside any macro. */
  isWritten(node: Expression): boolean {
    const place = this.placeOf(node);
    return place !== undefined && place.end - place.start === node.token.end - node.token.start;
  }

  error({ start, end }: Span, message: string): UserError {
    return new UserError("invalid", message, this.expanded.locate(start, end));
  }

  textOf({ start, end }: Span): string {
    return this.expanded.text.slice(start, end);
  }

  /** As rewritten so far, and with some stretches swapped. */
  sqlOf({ start, end }: Span, swaps?: readonly Edit[]): MappedText {
    const first = this.edits.findLastIndex((edit) => edit.start < start) + 1;
    const edits = swaps ?? this.edits.slice(first).filter((edit) => edit.end <= end);
    const between = (from = start, to = end): MappedText =>
      swaps ? this.sqlOf({ start: from, end: to }) : this.expanded.slice(from, to);
    const parts = edits.flatMap((edit, at) => [between(edits[at - 1]?.end, edit.start), edit.sql]);
    return MappedText.join([...parts, between(edits.at(-1)?.end)]);
  }

  /** Has a dialect write SQL around some nodes, whose text keeps its origins. */
  fill(write: (...operands: string[]) => string, ...operands: Expression[]): MappedText {
    const filled = operands.map((operand) => this.sqlOf(operand));
    const pieces = write(...operands.map((_, at) => `\0${at}\0`)).split("\0");
    return MappedText.join(pieces.map((piece, at) => (at % 2 === 0 ? piece : (filled[Number(piece)] ?? ""))));
  }

  rewrite(trapsFor: (node: Expression) => readonly Trap[]): MappedText {
    for (const node of this.nodes) {
      for (const trap of node.parts.length > 0 ? trapsFor(node) : []) {
        const sql = trap(node, this);
        if (!sql) continue;
        this.edits.length = this.edits.findLastIndex((edit) => edit.start < node.start) + 1;
        this.edits.push({ start: node.start, end: node.end, sql });
      }
    }
    return this.sqlOf({ start: 0, end: this.expanded.text.length });
  }
}
