import type { ForeignKey, Table } from "../../language/sql/catalog";
import type { Resolver } from "../../language/sql/scopes/resolve";
import type { Reference, Relation } from "../../language/sql/scopes/types";
import type { Schema } from "../schema";
import type { Item } from "./items";

interface Side {
  readonly table: Table;
  /** As SQL spells it. */
  readonly name: string;
}

/** After ON: the conditions that foreign keys give between the relation being joined and those before it. */
export function joinConditions({ scope, relation }: Reference, resolver: Resolver, schema: Schema): Item[] {
  const [joined] = sidesOf([relation!], resolver, schema);
  const earlier = sidesOf(scope.relations.slice(0, scope.relations.indexOf(relation!)), resolver, schema);
  const conditions = joined ? earlier.flatMap((other) => conditionsBetween(joined, other, schema)) : [];
  return conditions.map((label) => ({ label, kind: "join", origin: "foreign key" }));
}

/** After JOIN: each table that a foreign key ties to one before it, with the condition. */
export function joinedTables({ scope, relation }: Reference, resolver: Resolver, schema: Schema): Item[] {
  const earlier = sidesOf(scope.relations.slice(0, scope.relations.indexOf(relation!)), resolver, schema);
  const taken = new Set(scope.relations.map((each) => resolver.nameOf(each)?.toLowerCase()));
  const refersTo = ({ foreignKeys }: Table, other: Table): boolean => foreignKeys.some((key) => pointsAt(key, other));
  const tied = (schema.catalog?.tables ?? []).filter((table) =>
    earlier.some((side) => refersTo(table, side.table) || refersTo(side.table, table)),
  );
  return tied.slice(0, 30).flatMap((table) => {
    const initial = /[a-z]/.exec(table.name.toLowerCase())?.[0] ?? "t";
    let name = initial;
    for (let count = 2; taken.has(name); count++) name = `${initial}${count}`;
    const conditions = earlier.flatMap((other) => conditionsBetween({ table, name }, other, schema));
    return conditions.map((condition): Item => ({
      label: `${schema.sqlName(...schema.partsOf(table))} ${name} ON ${condition}`,
      kind: "join",
      origin: "foreign key",
    }));
  });
}

function sidesOf(relations: readonly Relation[], resolver: Resolver, schema: Schema): Side[] {
  return relations.flatMap((relation) => {
    const table = resolver.tableOf(relation);
    return table ? { table, name: relation.alias?.text ?? schema.sqlName(table.name) } : [];
  });
}

function conditionsBetween(joined: Side, other: Side, schema: Schema): string[] {
  const equal = (own: readonly string[], others: readonly string[]): string =>
    own
      .map((column, at) => `${joined.name}.${schema.sqlName(column)} = ${other.name}.${schema.sqlName(others[at]!)}`)
      .join(" AND ");
  return [
    ...joined.table.foreignKeys.filter((key) => pointsAt(key, other.table)).map((key) => equal(key.columns, key.to)),
    ...other.table.foreignKeys.filter((key) => pointsAt(key, joined.table)).map((key) => equal(key.to, key.columns)),
  ];
}

function pointsAt({ table, columns, to }: ForeignKey, { name, schema }: Table): boolean {
  return table.name === name && (table.schema ?? schema) === schema && columns.length === to.length;
}
