// 1,000 rules on 50 tables against 10,000 on 500, as whole processes. Each table is a copy of 1,000 orders.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import type { Report } from "../server/src/run/report";
import type { Workload } from "./peers/contender";
import { findingsIn, projectFor, RAN, ruleBlocks, RUN } from "./peers/dqrule";
import { floor } from "./peers/floor";
import { ORDER_COLUMNS, ordersInFile, ordersInPostgres, ordersInSqlite } from "./peers/orders";
import { assertSame, SMALL } from "./peers/race";
import { withDatabase } from "./support/hosts";
import { execute, rounded, usageOf } from "./support/measure";

const [FEW, MANY] = [50, 500];

const tableNames = (count: number): string[] => Array.from({ length: count }, (_, index) => `orders_${index}`);

async function measure(orders: Workload, tables: number): Promise<{ seconds: number; peakMB: number }> {
  const workload = { ...orders, rules: orders.rules.filter((_, index) => index % 5 === 1 || index % 5 === 3) };
  const { place, rules } = workload;
  const expected = await floor.prepare(workload)();
  const project = projectFor(workload).write({ "rules.dqrule": "" });
  for (const table of tableNames(tables)) {
    const file = place.engine === "csv" || place.engine === "parquet" ? `${table}.${place.engine}` : undefined;
    if (file && "path" in place) copyFileSync(place.path, project.path(file));
    project.write({
      [`rules/${table}.dqrule`]: `dataset ${table}\n${file ? `  file: ${file}\n` : ""}${ruleBlocks(rules)}`,
    });
  }
  const usage = await usageOf(RUN, { cwd: project.root, statuses: RAN });
  const { results } = JSON.parse(usage.stdout) as Report;
  assert.equal(results.length, tables * rules.length);
  for (let at = 0; at < results.length; at += rules.length) {
    assertSame("dqrule", workload, findingsIn(results.slice(at, at + rules.length)), expected);
  }
  return usage;
}

async function compare(orders: Workload): Promise<object> {
  const [few, many] = [await measure(orders, FEW), await measure(orders, MANY)];
  return {
    "1,000 rules, s": rounded(few.seconds),
    "10,000 rules, s": rounded(many.seconds),
    ratio: rounded(many.seconds / few.seconds),
    "peak MB": many.peakMB,
  };
}

void withDatabase("postgres", async (database) => {
  const [postgres, sqlite] = [await ordersInPostgres(database, SMALL), await ordersInSqlite(SMALL)];
  const copies = tableNames(MANY).map(
    (table) => `CREATE TABLE ${table} (${ORDER_COLUMNS}); INSERT INTO ${table} SELECT * FROM orders;`,
  );
  await database.admin(copies.join(""));
  execute(["sqlite3", "-bail", sqlite.place.path], { input: `BEGIN; ${copies.join("\n")} COMMIT;` });
  console.table({
    postgres: await compare(postgres),
    sqlite: await compare(sqlite),
    parquet: await compare(await ordersInFile("parquet", SMALL)),
    csv: await compare(await ordersInFile("csv", SMALL)),
  });
});
