// 10 million failed rows to a CSV file: the peak memory of `dqrule rows`, against the engine's own client.
import assert from "node:assert/strict";
import { appendFileSync, rmSync } from "node:fs";
import { CLI } from "../test/support/project";
import type { Place, Workload } from "./peers/contender";
import { projectFor } from "./peers/dqrule";
import { ordersInFile, ordersInPostgres, ordersInSqlite } from "./peers/orders";
import { LARGE } from "./peers/race";
import { duckdbProgram, withDatabase } from "./support/hosts";
import { type Command, execute, rounded, usageOf } from "./support/measure";

const OUTPUT = "failed.csv";
const EVERY_ROW = "coalesce(rating, 0) < 100";

function ownExport(place: Place): Command {
  const query = (from: string): string => `SELECT * FROM ${from} WHERE ${EVERY_ROW}`;
  if ("url" in place) return ["psql", "-X", "-c", `\\copy (${query("orders")}) TO '${OUTPUT}' CSV HEADER`, place.url];
  if (place.engine === "sqlite")
    return ["sqlite3", "-csv", "-header", "-cmd", `.output ${OUTPUT}`, place.path, query("orders")];
  return [duckdbProgram(), "-no-init", "-c", `COPY (${query(`'${place.path}'`)}) TO '${OUTPUT}'`];
}

async function compare(orders: Workload): Promise<object> {
  const { place } = orders;
  const project = projectFor({ ...orders, rules: [] });
  appendFileSync(project.path("rules.dqrule"), `  rule all\n    forbid: ${EVERY_ROW}\n`);
  const measure = async (command: Command) => {
    const launch = { cwd: project.root, env: { PGPASSWORD: "url" in place ? place.password : undefined } };
    const usage = await usageOf(command, launch);
    assert.equal(parseInt(execute(["wc", "-l", OUTPUT], launch)), LARGE + 1);
    rmSync(project.path(OUTPUT));
    return usage;
  };
  const own = await measure(ownExport(place));
  const ours = await measure([process.execPath, CLI, "rows", "orders.all", "--output", OUTPUT]);
  return {
    "own client, s": rounded(own.seconds),
    "dqrule, s": rounded(ours.seconds),
    "own client, MB": own.peakMB,
    "dqrule, MB": ours.peakMB,
    "MB beyond": ours.peakMB - own.peakMB,
  };
}

void withDatabase("postgres", async (database) => {
  console.table({
    postgres: await compare(await ordersInPostgres(database, LARGE)),
    parquet: await compare(await ordersInFile("parquet", LARGE)),
    csv: await compare(await ordersInFile("csv", LARGE)),
    sqlite: await compare(await ordersInSqlite(LARGE)),
  });
});
