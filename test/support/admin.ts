// Full-rights access to each engine through its own driver, sharing no code with the product.
import { existsSync, readFileSync, writeFileSync } from "node:fs";

export type AdminRows = (string | null)[][];

const asText = (rows: readonly unknown[][]): AdminRows =>
  rows.map((row) => row.map((cell) => (cell === null ? null : String(cell))));

export async function onSqlite(path: string, sql: string): Promise<AdminRows> {
  const { Database } = await (await import("sql.js")).default();
  const database = new Database(existsSync(path) ? readFileSync(path) : undefined);
  try {
    const rows = database.exec(sql).at(-1)?.values ?? [];
    writeFileSync(path, database.export());
    return asText(rows);
  } finally {
    database.close();
  }
}

export async function onDuckdb(path: string, sql: string): Promise<AdminRows> {
  const { DuckDBInstance } = await import("@duckdb/node-api");
  const instance = await DuckDBInstance.create(path, { threads: "1" });
  const connection = await instance.connect();
  try {
    return asText((await connection.runAndReadAll(sql)).getRows());
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

function addressOf(url: string, password?: string) {
  const { hostname, port, username, pathname } = new URL(url);
  return { host: hostname, port: Number(port), user: username, database: pathname.slice(1), password };
}

export async function onPostgres(url: string, password: string, sql: string): Promise<AdminRows> {
  const { Client } = (await import("pg")).default;
  const types = { getTypeParser: () => (text: string) => text };
  const client = new Client({ ...addressOf(url, password), options: "-c TimeZone=UTC", types });
  await client.connect();
  try {
    return [await client.query({ text: sql, rowMode: "array" })].flat().at(-1)!.rows;
  } finally {
    await client.end();
  }
}

export async function onMysql(url: string, password: string, sql: string): Promise<AdminRows> {
  const { createConnection } = await import("mysql2/promise");
  const connection = await createConnection({
    ...addressOf(url, password),
    multipleStatements: true,
    allowPublicKeyRetrieval: true,
    rowsAsArray: true,
    typeCast: (field) => field.string("utf8"),
  });
  try {
    const [results] = await connection.query(`SET time_zone = '+00:00'; ${sql}`);
    const last = (results as unknown[]).at(-1);
    return Array.isArray(last) ? last : [];
  } finally {
    await connection.end();
  }
}

export async function onTrino(url: string, sql: string): Promise<AdminRows> {
  const { parse } = await import("lossless-json");
  const { origin, username, pathname } = new URL(url);
  const [catalog = "", schema = ""] = pathname.slice(1).split("/");
  const headers = {
    "X-Trino-User": username,
    "X-Trino-Catalog": catalog,
    "X-Trino-Schema": schema,
    "X-Trino-Time-Zone": "UTC",
    "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME",
  };
  const rows: unknown[][] = [];
  let response = await fetch(`${origin}/v1/statement`, { method: "POST", body: sql, headers });
  for (;;) {
    const page = parse(await response.text()) as { data?: unknown[][]; nextUri?: string; error?: { message: string } };
    if (page.error) throw new Error(page.error.message);
    for (const row of page.data ?? []) rows.push(row);
    if (!page.nextUri) return asText(rows);
    response = await fetch(page.nextUri, { headers });
  }
}
