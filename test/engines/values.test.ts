import assert from "node:assert/strict";
import { takeRows } from "../../server/src/engines/engine";
import { describeEngines } from "../support/engines";
import { failure, numbersQuery, opener, rowsOf } from "./support";

describeEngines("engine values", (database) => {
  const open = opener(database);
  const { dialect } = database;
  const select = async (sql: string) => rowsOf(await open(), sql);
  // SQLite has no exact decimals and no date types: it gives back what was stored.
  const typed = dialect === "sqlite" ? () => {} : it;

  before(async () => {
    await database.createTable("v", {
      columns: {
        id: "integer",
        big: "bigint",
        exact: "decimal(30,10)",
        approximate: "float",
        words: "text",
        flag: "boolean",
        day: "date",
        wall: "timestamp",
        instant: "timestamptz",
      },
      rows: [
        [
          1,
          9007199254740993n,
          "9007199254740993.01",
          0.1,
          "O'B \\ größe 😀",
          true,
          "2026-01-01",
          "2026-11-27 08:00:00.5",
          "2026-11-27 08:00:00.123456+09:00",
        ],
        [
          2,
          -9223372036854775807n,
          "-0.0000000001",
          1e21,
          "",
          false,
          "1969-12-31",
          "2026-03-08 02:30:00",
          "2026-11-27 08:00:00+00:00",
        ],
        [3, null, null, null, null, null, null, null, null],
      ],
    });
    await database.createTable("odd name", {
      columns: { order: "integer", "col 1": "integer", größe: "integer", 'a"b': "integer" },
      rows: [[1, 2, 3, 4]],
    });
  });

  const column = async (name: string) => (await select(`SELECT ${name} FROM v ORDER BY id`)).flat();

  it("keeps every digit of an integer", async () => {
    assert.deepEqual(await column("big"), ["9007199254740993", "-9223372036854775807", null]);
  });

  typed("keeps every digit of a decimal", async () => {
    assert.deepEqual(await column("exact"), ["9007199254740993.0100000000", "-0.0000000001", null]);
  });

  it("writes a float in its shortest form", async () => {
    assert.deepEqual(await column("approximate"), ["0.1", "1e+21", null]);
  });

  it("tells empty text from NULL", async () => {
    assert.deepEqual(await column("words"), ["O'B \\ größe 😀", "", null]);
  });

  it("writes booleans as words, where the engine has them", async () => {
    assert.deepEqual(await column("flag"), dialect === "mysql" ? ["1", "0", null] : ["true", "false", null]);
  });

  it("writes dates and times the same in any zone of this process", async () => {
    const zone = process.env.TZ;
    process.env.TZ = "America/New_York";
    try {
      assert.deepEqual(await column("day"), ["2026-01-01", "1969-12-31", null]);
      assert.deepEqual(await column("wall"), ["2026-11-27 08:00:00.5", "2026-03-08 02:30:00", null]);
    } finally {
      if (zone === undefined) delete process.env.TZ;
      else process.env.TZ = zone;
    }
  });

  typed("writes zoned times in UTC", async () => {
    assert.deepEqual(await column("instant"), ["2026-11-26 23:00:00.123456+00:00", "2026-11-27 08:00:00+00:00", null]);
  });

  typed("reads a time with no zone as UTC", async () => {
    assert.deepEqual(await select("SELECT id FROM v WHERE instant = TIMESTAMP '2026-11-27 08:00:00'"), [["2"]]);
  });

  it("writes bytes as hexadecimal", async () => {
    const bytes = { postgres: "'\\x00ff'::bytea", duckdb: "unhex('00ff')" }[dialect as string] ?? "x'00ff'";
    assert.deepEqual(await select(`SELECT ${bytes}`), [["\\x00ff"]]);
  });

  it("keeps columns that share a name", async () => {
    const { columns, rows } = await takeRows((await open()).query("SELECT 1 AS id, 2 AS id"));
    assert.deepEqual([columns.map(({ name }) => name), rows], [["id", "id"], [["1", "2"]]]);
  });

  it("keeps odd column names", async () => {
    const { columns, rows } = await takeRows((await open()).query(`SELECT * FROM ${database.quote("odd name")}`));
    assert.deepEqual(
      columns.map(({ name }) => name),
      ["order", "col 1", "größe", 'a"b'],
    );
    assert.deepEqual(rows, [["1", "2", "3", "4"]]);
  });

  it("gives the columns of a result with no rows", async () => {
    const { columns, rows } = await takeRows((await open()).query("SELECT id, words FROM v WHERE id < 0"));
    assert.deepEqual([columns.map(({ name }) => name), rows], [["id", "words"], []]);
  });

  typed("gives each column's kind, from a query, a description and the catalog alike", async () => {
    const engine = await open();
    const flag = dialect === "mysql" ? "integer" : "boolean";
    const kinds = ["integer", "integer", "decimal", "float", "text", flag, "date", "timestamp", "timestamptz"];
    const lists = [
      (await takeRows(engine.query("SELECT * FROM v"))).columns,
      await engine.describe("SELECT * FROM v"),
      (
        await engine.catalog({
          name: "v",
          schema: dialect === "mysql" || dialect === "trino" ? database.name : undefined,
        })
      ).tables[0]!.columns,
    ];
    for (const columns of lists) {
      assert.deepEqual(
        columns.map(({ kind }) => kind),
        kinds,
      );
      assert.match(columns[2]!.type, /^(decimal|numeric)\(30,10\)$/i);
    }
  });

  it("runs a query with comments, a quoted semicolon and a closing one", async () => {
    assert.deepEqual(await select("SELECT ';' AS x FROM v WHERE id = 1; -- note"), [[";"]]);
    assert.deepEqual(await select("-- note\nWITH a AS (SELECT '?' AS x)\n\nSELECT x FROM a -- end"), [["?"]]);
  });

  it("streams a long result whole, in several batches", async () => {
    let [batches, count, sum] = [0, 0, 0];
    for await (const { rows } of (await open()).query(numbersQuery(database, 300_000))) {
      batches++;
      count += rows.length;
      for (const [cell] of rows) sum += Number(cell);
    }
    assert.deepEqual([count, sum], [300_000, 45_000_150_000]);
    assert.ok(batches > 1);
  });

  it("keeps a cell out of an error's message", async () => {
    const sql = {
      sqlite: "SELECT json_extract('{}', words) FROM v WHERE id = 1",
      mysql: "SELECT extractvalue('<a/>', concat('~', (SELECT max(words) FROM v)))",
    }[dialect as string];
    const error = await failure(select(sql ?? "SELECT CAST(words AS integer) FROM v WHERE id = 1"), "sql");
    assert.doesNotMatch(error.message, /O'|größe|😀/);
    assert.match(error.details.withCells!, /O'/);
  });
});

describeEngines(
  "engine values of one server",
  (database) => {
    const open = opener(database);
    const CASES: Record<string, [string, string][]> = {
      postgres: [
        ["'NaN'::float8", "NaN"],
        ["'-Infinity'::float8", "-Infinity"],
        ["0.1::float4", "0.1"],
        ["0.1::float8 + 0.2", "0.30000000000000004"],
        ["'infinity'::timestamptz", "Infinity"],
        ["'-infinity'::date", "-Infinity"],
        ["ARRAY[1, NULL]", "{1,NULL}"],
        [`'{"a": 9007199254740993}'::jsonb`, '{"a": 9007199254740993}'],
        ["'a\\'", "a\\"],
      ],
      mysql: [
        ["18446744073709551615", "18446744073709551615"],
        ["CAST('10:00:00.500' AS TIME(3))", "10:00:00.5"],
        ["CAST('2026-01-01 10:00:00' AS DATETIME(6))", "2026-01-01 10:00:00"],
        ['"text"', "text"],
        ["'a\\'b'", "a'b"],
        ["'é' COLLATE utf8mb4_bin", "é"],
      ],
      trino: [
        ["nan()", "NaN"],
        ["-infinity()", "-Infinity"],
        ["REAL '0.1'", "0.1"],
        ["DOUBLE '0.1' + DOUBLE '0.2'", "0.30000000000000004"],
        ["TIMESTAMP '2026-07-01 08:00:00.123456789 Europe/Paris'", "2026-07-01 06:00:00.123456789+00:00"],
        ["ARRAY[9007199254740993, NULL]", "[9007199254740993,null]"],
        ["MAP(ARRAY['a'], ARRAY[9007199254740993])", '{"a":9007199254740993}'],
      ],
    };

    it("writes its own types exactly", async () => {
      const cases = CASES[database.dialect]!;
      const [row] = await rowsOf(await open(), `SELECT ${cases.map(([sql]) => sql).join(", ")}`);
      assert.deepEqual(
        row,
        cases.map(([, text]) => text),
      );
    });
  },
  ["postgres", "mysql", "trino"],
);
