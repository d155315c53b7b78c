// Makes up the customer file, and the table that a faulty load made of it. Run it with `node make-data.mjs`.
import { writeFileSync } from "node:fs";
import initSqlJs from "sql.js";

const JOINED_TOO_EARLY = { 17: "1900-01-01", 58: "1900-01-01", 93: "1956-10-31", 121: "1926-03-14", 180: "1900-01-01" };
// The first two have slipped by two digits. The third is only generous.
const ODD_LIMITS = { 44: 50_000, 152: 30_000, 75: 1_200 };
const [LOST, GARBLED] = [200, 66];

const customers = Array.from({ length: 200 }, (_, index) => {
  const id = index + 1;
  const joined = new Date(Date.UTC(1960, 0, 1 + ((id * 7919) % 21_000))).toISOString().slice(0, 10);
  const balance = (((id * 104_729) % 500_000) / 100).toFixed(2);
  return [id, `Customer ${id}`, JOINED_TOO_EARLY[id] ?? joined, balance, ODD_LIMITS[id] ?? 200 + (id % 7) * 50];
});
const lines = ["id,name,customer_since,balance,daily_limit", ...customers.map((customer) => customer.join(","))];
writeFileSync(new URL("data/customers.csv", import.meta.url), `${lines.join("\n")}\n`);

const database = new (await initSqlJs()).Database();
database.run(`CREATE TABLE customers (
  id INTEGER PRIMARY KEY, name TEXT, customer_since DATE, balance DECIMAL(10, 2), daily_limit INTEGER)`);
for (const customer of customers) database.run("INSERT INTO customers VALUES (?, ?, ?, ?, ?)", customer);
database.run(
  `DELETE FROM customers WHERE id = ${LOST}; UPDATE customers SET balance = round(balance) WHERE id = ${GARBLED}`,
);
writeFileSync(new URL("data/bank.sqlite", import.meta.url), database.export());
