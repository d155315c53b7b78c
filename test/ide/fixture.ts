import type { FileContext } from "../../server/src/ide/context";
import { ProjectBuilder } from "../../server/src/project/project";
import type { Catalog, ForeignKey, Table, TypeKind } from "../../server/src/language/sql/catalog";
import type { Location, TextEdit } from "../../server/src/base/text/location";
import { dedent } from "../support/project";

const KINDS: Record<string, TypeKind> = { integer: "integer", numeric: "decimal", text: "text", date: "date" };

export function table(
  name: string,
  columns: Record<string, string>,
  foreignKeys: ForeignKey[] = [],
  schema = "public",
): Table {
  const list = Object.entries(columns).map(([column, type]) => ({ name: column, type, kind: KINDS[type] }));
  return { name, schema, isView: false, columns: list, primaryKey: "id" in columns ? ["id"] : [], foreignKeys };
}

export const CATALOG: Catalog = {
  defaultSchemas: ["public"],
  tables: [
    table("orders", { id: "integer", customer_id: "integer", amount: "numeric", placed: "date" }, [
      { columns: ["customer_id"], table: { schema: "public", name: "customers" }, to: ["id"] },
    ]),
    table("customers", { id: "integer", email: "text" }),
    table("odd", { order: "integer", "col 1": "text", UserId: "integer", größe: "numeric" }),
    table("orders", { ref: "text", total: "numeric" }, [], "archive"),
  ],
};
const FILE_TABLE = { ...table("drops", { sku: "text", qty: "integer" }), schema: undefined };
const PROJECT = "connection shop\n  type: postgres\n  url: postgres://me@localhost/shop\n";

/** The file `a.dqrule` in a PostgreSQL project. `$0` is the cursor, in whichever file has it. */
export function fixture(text: string, others: Record<string, string> = {}): { context: FileContext; offset: number } {
  const marked = Object.entries({ "project.dqrule": PROJECT, ...others, "a.dqrule": text }).map(([file, each]) => [
    file,
    dedent(each),
  ]);
  const [file, withCursor] = marked.find(([, each]) => each.includes("$0")) ?? marked.at(-1)!;
  const project = new ProjectBuilder().build(new Map(marked.map(([name, each]) => [name, each.replace("$0", "")])));
  const knowledge: FileContext["knowledge"] = {
    catalogOf: (owner) =>
      "rules" in owner ? { defaultSchemas: [], tables: [{ ...FILE_TABLE, name: owner.name }] } : CATALOG,
    entriesIn: (folder) => (folder === "data/" ? ["drops.csv"] : ["data/"]),
    variableNames: () => ["SHOP_PASSWORD"],
    recordedMetrics: () => ["Recorded"],
    scriptText: (path) => others[path],
    overlaid: ({ files }, texts) =>
      new ProjectBuilder().build(new Map([...files].map(([name, { tree }]) => [name, texts.get(name) ?? tree]))),
  };
  return { context: { project, tree: project.files.get(file)!.tree, knowledge }, offset: withCursor.indexOf("$0") };
}

/** A rule of the dataset `orders`, from its lines. */
export function inRule(...lines: string[]): string {
  return `dataset orders\n  rule r\n${lines.map((line) => `    ${line}\n`).join("")}`;
}

export function textAt({ project }: FileContext, { file, start, end }: Location): string {
  return project.files.get(file)!.tree.text.slice(start, end);
}

export function applied({ project }: FileContext, edits: readonly TextEdit[], file = "a.dqrule"): string {
  const own = edits.filter(({ location }) => location.file === file).reverse();
  return own
    .sort((a, b) => b.location.start - a.location.start)
    .reduce(
      (text, { location, text: put }) => text.slice(0, location.start) + put + text.slice(location.end),
      project.files.get(file)!.tree.text,
    );
}
