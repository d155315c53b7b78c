// A table of orders with a few faults of every kind, the same on every engine, and 50 rules about it.
import { join } from "node:path";
import { onDuckdb } from "../../test/support/admin";
import type { TestDatabase } from "../../test/support/engines";
import { TestProject } from "../../test/support/project";
import { execute } from "../support/measure";
import type { FilePlace, Place, Workload } from "./contender";
import { aggregate, among, length, matches, named, ordered, present, range } from "./rules";

const STATUSES = ["new", "paid", "packed", "shipped", "delivered"];
const CHANNELS = ["web", "app", "phone"];
const CURRENCIES = ["EUR", "USD", "GBP", "JPY"];
const COUNTRIES = ["DE", "FR", "GB", "US", "JP", "ES", "IT", "NL"];
const PAYMENTS = ["card", "invoice", "wallet"];

let draws = 0;
/** From 0 to just under `limit`. The row's number and the count of draws so far are the seed. */
const draw = (limit: number): string => `(hash(i * 100 + ${draws++}) % ${limit})::INTEGER`;
const oneOf = (values: readonly string[]): string => `['${values.join("', '")}'][1 + ${draw(values.length)}]`;

/** Each column's type, its sound value, and the bad one that 1 row in 500 has. As many rows have a NULL. */
const COLUMNS: Record<string, readonly [type: string, sound: string, bad: string]> = {
  id: ["BIGINT", "i + 1", "-i"],
  customer_id: ["INTEGER", `1 + ${draw(900_000)}`, "0"],
  quantity: ["INTEGER", `5 + ${draw(15)}`, "-1"],
  returned: ["INTEGER", draw(4), "40"],
  amount: ["DECIMAL(10, 2)", `20 + ${draw(90_000)} * 0.01`, "-3.5"],
  discount: ["DECIMAL(10, 2)", `${draw(1_500)} * 0.01`, "999.99"],
  shipping: ["DECIMAL(10, 2)", `${draw(990)} * 0.01`, "75"],
  rating: ["INTEGER", `1 + ${draw(5)}`, "11"],
  status: ["TEXT", oneOf(STATUSES), "'Paid'"],
  channel: ["TEXT", oneOf(CHANNELS), "'fax'"],
  currency: ["TEXT", oneOf(CURRENCIES), "'EURO'"],
  country: ["TEXT", oneOf(COUNTRIES), "'Spain'"],
  payment: ["TEXT", oneOf(PAYMENTS), "'other'"],
  sku: ["TEXT", `'SK-' || 10000 + ${draw(90_000)}`, "'SK-1'"],
  email: ["TEXT", `'u' || ${draw(900_000)} || '@example.com'`, "'nope'"],
  ordered_on: ["DATE", "DATE '2026-01-01' + (i % 300)::INTEGER", "DATE '2099-01-01'"],
  shipped_on: ["DATE", `DATE '2026-01-01' + (i % 300)::INTEGER + ${draw(5)}`, "DATE '1970-01-01'"],
};

const CELLS = Object.entries(COLUMNS).map(
  ([name, [type, sound, bad]]) =>
    `(CASE ${draw(500)} WHEN 0 THEN NULL WHEN 1 THEN ${bad} ELSE ${sound} END)::${type} AS ${name}`,
);
export const ORDER_COLUMNS = Object.entries(COLUMNS)
  .map(([name, [type]]) => `${name} ${type}`)
  .join();

const ORDER_RULES = named(
  present(...Object.keys(COLUMNS)),
  range("id", 1),
  range("customer_id", 1, 1_000_000),
  range("quantity", 1, 100),
  range("returned", 0, 20),
  range("amount", 0, 10_000),
  range("discount", 0, 50),
  range("shipping", 0, 25),
  range("rating", 1, 5),
  range("ordered_on", "2026-01-01", "2026-12-31"),
  range("shipped_on", "2026-01-01"),
  among("status", ...STATUSES),
  among("channel", ...CHANNELS),
  among("currency", ...CURRENCIES),
  among("country", ...COUNTRIES),
  among("payment", ...PAYMENTS),
  length("currency", 3, 3),
  length("country", 2, 2),
  length("sku", 8, 8),
  length("email", 6, 80),
  matches("sku", /^SK-[0-9]{5}$/),
  matches("email", /^[^@]+@[^@]+$/),
  ordered("returned", "quantity"),
  ordered("discount", "amount"),
  ordered("shipping", "amount"),
  ordered("ordered_on", "shipped_on"),
  aggregate("count", "id", 1, 1e9),
  aggregate("avg", "amount", 400, 500),
  aggregate("avg", "rating", 2, 4),
  aggregate("sum", "quantity", 1, 1e11),
  aggregate("sum", "shipping", 1, 1e11),
  aggregate("min", "amount", 0, 100),
  aggregate("max", "discount", 0, 50),
  aggregate("max", "customer_id", 1, 1_000_000),
);

const at = <At extends Place>(place: At): Workload<At> => ({ place, table: "orders", rules: ORDER_RULES });

async function writeOrders(format: "csv" | "parquet", rows: number): Promise<string> {
  const path = new TestProject().path(`orders.${format}`);
  await onDuckdb(":memory:", `RESET threads; COPY (SELECT ${CELLS} FROM range(${rows}) AS numbers(i)) TO '${path}'`);
  return path;
}

export async function ordersInFile(engine: "csv" | "parquet", rows: number): Promise<Workload> {
  return at({ engine, path: await writeOrders(engine, rows) });
}

export async function ordersInSqlite(rows: number): Promise<Workload<FilePlace>> {
  const csv = await writeOrders("csv", rows);
  const path = join(csv, "../orders.sqlite");
  const cells = Object.keys(COLUMNS).map((name) => `nullif(${name}, '')`);
  const input = `CREATE TABLE orders (${ORDER_COLUMNS});\n.import --csv --schema temp '${csv}' loaded\nINSERT INTO orders SELECT ${cells} FROM loaded;`;
  execute(["sqlite3", "-bail", path], { input });
  return at({ engine: "sqlite", path });
}

export async function ordersInPostgres({ spec }: TestDatabase, rows: number): Promise<Workload> {
  if (!("url" in spec)) throw new Error("Expected a server.");
  const csv = await writeOrders("csv", rows);
  // Frozen and analysed, so that the first to read the table does not pay for that.
  const input = `BEGIN; CREATE TABLE orders (${ORDER_COLUMNS});\n\\copy orders FROM '${csv}' (FORMAT csv, HEADER, FREEZE)\nCOMMIT; ANALYZE orders; CHECKPOINT;`;
  execute(["psql", "-X", "-v", "ON_ERROR_STOP=1", spec.url], { input, env: { PGPASSWORD: spec.password } });
  return at({ engine: "postgres", url: spec.url, password: spec.password });
}
