import assert from "node:assert/strict";
import fc from "fast-check";
import { DIALECT_NAMES } from "../../server/src/dialects";
import { onDuckdb } from "../support/admin";
import { hasEngine, TestDatabase } from "../support/engines";
import { TestProject } from "../support/project";
import { allFailedRows } from "./support";

const PAIR = "dataset a\n  file: a.csv\n  key: id\n  rule same\n    match: b\n";
const OTHER = "dataset b\n  file: b.csv\n";

describe("match between engines", () => {
  const databases = DIALECT_NAMES.filter(hasEngine).map((dialect) => new TestDatabase(dialect));
  const columns = {
    ...{ id: "bigint", amount: "decimal(12,3)", ratio: "float", label: "text", paid: "boolean" },
    ...{ day: "date", seen: "timestamp", sent: "timestamptz" },
  };
  const rows = [
    [
      "9007199254740993",
      "3.5",
      "0.1",
      "größe 😀",
      true,
      "2026-11-27",
      "2026-11-27 08:00:00.5",
      "2026-11-27 17:00:00+09:00",
    ],
    ["2", "-100", "1e21", "a ", false, "9999-12-31", "2026-11-27 00:00:00", "2026-11-27 00:00:00+00:00"],
    ["3", null, null, null, null, null, null, null],
  ];
  const csv =
    "ID,amount,ratio,label,paid,day,seen,sent\n" +
    "9007199254740993,3.50,0.1,größe 😀,true,2026-11-27,2026-11-27T08:00:00.500,2026-11-27T08:00:00Z\n" +
    '2,-100.00,1e21,"a ",false,9999-12-31,2026-11-27T00:00:00,2026-11-27T00:00:00Z\n3,,,,,,,\n';
  // One cell of each column is off by as little as its type can show.
  const changed = [
    [
      "9007199254740993",
      "3.501",
      "0.1000001",
      "Größe 😀",
      false,
      "2026-11-28",
      "2026-11-27 08:00:00.500001",
      "2026-11-27 17:00:00+00:00",
    ],
    rows[1].with(3, "a"),
    rows[2].with(3, ""),
  ];
  let project: TestProject;

  before(async () => {
    for (const database of databases) {
      await database.create();
      await database.createTable("same", { columns, rows });
      await database.createTable("changed", { columns, rows: changed });
    }
    const connections = databases.map((database) => database.connection(database.dialect)).join("");
    project = new TestProject({ "project.dqrule": connections, "same.csv": csv });
  });
  after(() => Promise.all(databases.map((database) => database.drop())));

  const source = (name: string, table: string) =>
    name === "csv" ? "file: same.csv" : `connection: ${name}\n  table: ${table}`;
  const names = databases.map(({ dialect }) => dialect);
  const everyPair = (table: string) =>
    ["csv", ...names]
      .map(
        (own) =>
          `dataset ${own}\n  ${source(own, "same")}\n  key: id\n${names.map((other) => `  rule ${other}\n    match: ${other}_other\n`).join("")}`,
      )
      .join("") + names.map((other) => `dataset ${other}_other\n  ${source(other, table)}\n`).join("");

  it("finds the same values equal on every pair", async () => {
    const results = Object.values(await project.results(everyPair("same")));
    assert.equal(results.length, names.length * (names.length + 1));
    for (const { id, message } of results) assert.equal(message, "0 of 3 keys break", id);
  });

  it("finds the least difference in each type on every pair", async () => {
    const results = Object.values(await project.results(everyPair("changed"), { sampleRows: 20 }));
    assert.equal(results.length, names.length * (names.length + 1));
    for (const { id, failed, sample } of results) {
      assert.equal(failed, 3, id);
      const found = sample.rows.map((row) => row[2]);
      assert.deepEqual(found, ["label", "label", "amount", "ratio", "label", "paid", "day", "seen", "sent"], id);
    }
  });

  it("ignores the padding of char(n)", async () => {
    for (const database of databases)
      await database.createTable("codes", { columns: { id: "integer", code: "char(5)" }, rows: [[1, "ab"]] });
    const rules = names.map(
      (name) => `dataset ${name}\n  ${source(name, "codes")}\n  key: id\n  rule same\n    match: b\n`,
    );
    const results = await project.write({ "b.csv": "id,code\n1,ab\n" }).results(rules.join("") + OTHER);
    assert.deepEqual(
      Object.values(results).map(({ outcome }) => outcome),
      names.map(() => "pass"),
    );
  });
});

describe("match", () => {
  const broken = () =>
    new TestProject({
      "a.csv":
        "id,amount,name,extra\n1,1.50,x,0\n2,2.00,y,0\n3,3.00,z,0\n3,3.00,z,0\n,4.00,n,0\n10,5.00,,0\n11,6.00,k,0\n",
      "b.csv": "id,name,amount\n1,x,1.5\n2,Y,2.1\n3,z,3\n,n,4\n9,q,9\n11,,6\n",
      "rules.dqrule": PAIR + OTHER,
    });
  const BREAKS = [
    ["id", "break", "column", "a", "b"],
    ["2", "differs", "amount", "2.00", "2.1"],
    ["2", "differs", "name", "y", "Y"],
    ["3", "repeated", null, "2 rows", "1 row"],
    ["9", "only in b", null, null, null],
    ["10", "only in a", null, null, null],
    ["11", "differs", "name", "k", null],
    [null, "NULL key", null, "1 row", "1 row"],
  ];

  it("counts each kind of break, and names a column that one side lacks", async () => {
    const [result] = (await broken().run({ sampleRows: 3 })).results;
    assert.equal(
      result.message,
      '6 of 7 keys break; 1 is NULL, 1 repeats, 1 only in a, 1 only in b, 2 differ in name (2) and amount (1); not compared: only a has extra. Name those to compare in "columns"',
    );
    assert.deepEqual([result.outcome, result.failed, result.tested], ["fail", 6, 7]);
    assert.deepEqual([result.sample.columns, ...result.sample.rows], BREAKS.slice(0, 4));
  });

  for (const isolate of [false, true]) {
    it(`shows the key, the kind, the column and both values ${isolate ? "from a child process" : "in this process"}`, async () => {
      assert.deepEqual(await allFailedRows(broken(), "a.same", isolate), BREAKS);
    });
  }

  it("breaks a key that repeats alike on both sides", async () => {
    const csv = "id,v\n1,a\n1,b\n2,c\n2,c\n";
    const results = await new TestProject({ "a.csv": csv, "b.csv": csv }).results(PAIR + OTHER);
    assert.equal(results["a.same"].message, "2 of 2 keys break; 2 repeat");
  });

  /** Whether one SQLite cell of each declared type matches the other. */
  async function matches(pairs: readonly (readonly string[])[], keys = "", zones = ["UTC", "UTC"]) {
    const tables = pairs.flatMap(([ownType, own, otherType, other], at) => [
      `CREATE TABLE a${at} (id int, v ${ownType}); INSERT INTO a${at} VALUES (1, ${own});`,
      `CREATE TABLE b${at} (id int, v ${otherType}); INSERT INTO b${at} VALUES (1, ${other});`,
    ]);
    const rules = pairs.map(
      (_, at) =>
        `dataset a${at}\n  key: id\n  timezone: ${zones[0]}\n  rule same\n    match: b${at}\n    ${keys}\ndataset b${at}\n  timezone: ${zones[1]}\n`,
    );
    const results = await (await TestProject.onSqlite(tables.join(""))).results(rules.join(""));
    assert.deepEqual(
      Object.values(results).map(({ outcome }, at) => [...pairs[at].slice(0, 4), outcome]),
      pairs,
    );
  }

  it("compares numbers by value, and text with a number only in its plain form", () =>
    matches([
      ["text", "'7'", "int", "7", "pass"],
      ["text", "'7.50'", "real", "7.5", "pass"],
      ["text", "'007'", "int", "7", "fail"],
      ["text", "'1e3'", "int", "1000", "fail"],
      ["", "'1e3'", "int", "1000", "fail"],
      ["text", "' 7'", "int", "7", "fail"],
      ["text", "'7.0'", "text", "'7'", "fail"],
      ["int", "100", "int", "1", "fail"],
      ["int", "9007199254740993", "real", "9007199254740992", "fail"],
      ["int", "1152921504606846976", "real", "1152921504606846976", "pass"],
      ["int", "1152921504606847000", "real", "1152921504606846976", "fail"],
      ["boolean", "1", "int", "1", "pass"],
      ["text", "'null'", "text", "NULL", "fail"],
      ["text", "'é'", "text", "'e' || char(769)", "fail"],
    ]));

  it("allows the tolerance exactly, and only between numbers", () =>
    matches(
      [
        ["real", "1.01", "real", "1", "pass"],
        ["real", "1.0100001", "real", "1", "fail"],
        ["", "-0.005", "", "0.005", "pass"],
        ["int", "9007199254740993", "int", "9007199254740992", "fail"],
        ["real", "0", "real", "NULL", "fail"],
        ["text", "'1.001'", "text", "'1'", "fail"],
        ["text", "'007'", "int", "7", "fail"],
      ],
      "tolerance: 0.01",
    ));

  it("compares times by value, each in its dataset's zone", () =>
    matches(
      [
        ["timestamp", "'2026-07-01 12:00'", "timestamptz", "'2026-07-01T10:00:00.000Z'", "pass"],
        ["timestamp", "'2026-07-01 12:00:00'", "timestamp", "'2026-07-01 10:00:00'", "pass"],
        ["timestamp", "'2026-07-01 12:00:00'", "timestamptz", "'2026-07-01 12:00:00Z'", "fail"],
        ["date", "'2026-07-01'", "text", "'2026-07-01T00:00:00'", "pass"],
        ["date", "'2026-07-01'", "timestamp", "'2026-07-01 00:00:00.001'", "fail"],
        ["timestamp", "'2026-10-25 02:30:00+02:00'", "timestamp", "'2026-10-25 02:30:00+01:00'", "fail"],
        ["timestamp", "'2026-02-30 00:00:00Z'", "timestamp", "'2026-03-02 00:00:00Z'", "fail"],
        ["time", "'08:00'", "text", "'08:00:00.0'", "pass"],
      ],
      "",
      ["Europe/Paris", "UTC"],
    ));

  it("joins on several columns, under the other side's names for them, over the columns given", async () => {
    const project = new TestProject({
      "a.csv": 'x,y,v,w\n"a,b",c,1,1\na,"b,c",2,1\n',
      "b.csv": 'p,q,v,w\na,"b,c",2,0\n"a,b",c,1,0\n',
    });
    const results = await project.results(
      `${PAIR.replace("key: id", "key: x, y")}    columns: v\n${OTHER}  key: p, q\n`,
    );
    assert.equal(results["a.same"].message, "0 of 2 keys break");
  });

  it("reads both sides on the data date", async () => {
    const project = new TestProject({
      "a.csv": "id,day\n1,2026-11-26\n2,2026-11-27\n",
      "20261126.csv": "id,day\n1,2026-11-26\n",
    });
    const rules = `${PAIR}  partition: day\ndataset b\n  file: $[yyyymmdd].csv\n`;
    const { results } = await project.write({ "rules.dqrule": rules }).run({ dates: ["2026-11-26", "2026-11-27"] });
    const messages = results.filter(({ id }) => id === "a.same").map(({ message }) => message);
    assert.deepEqual(messages, ["0 of 1 key breaks", "1 of 1 key breaks; 1 only in a"]);
  });

  it("breaks every key when one side has only a header, and has no data when both do", async () => {
    const project = new TestProject({ "a.csv": "id,v\n", "b.csv": "id,v\n1,2\n" });
    const { message, sample } = (await project.results(PAIR + OTHER, { sampleRows: 5 }))["a.same"];
    assert.deepEqual(
      [message, sample.rows],
      ["1 of 1 key breaks; 1 only in b", [["1", "only in b", null, null, null]]],
    );
    assert.equal((await project.write({ "b.csv": "id,v\n" }).results(PAIR + OTHER))["a.same"].outcome, "no_data");
  });

  it("is an error for a missing column, a missing file, or itself", async () => {
    const project = new TestProject({ "a.csv": "id,amount\n1,2\n", "b.csv": "id,amounts\n1,2\n" });
    const error = async (rules: string) => {
      const { outcome, message } = (await project.results(rules))["a.same"];
      assert.equal(outcome, "error");
      return message;
    };
    assert.equal(
      await error(`${PAIR}    columns: amount\n${OTHER}`),
      'b has no column "amount". Did you mean amounts?',
    );
    assert.match(await error(`${PAIR}dataset b\n  file: gone.csv\n`), /gone\.csv/);
    assert.match(await error(PAIR.replace("match: b", "match: a")), /always match itself/);
  });

  it("counts and orders more breaks than it keeps, or than one thread sorts", async function () {
    this.timeout(300_000);
    const project = new TestProject();
    const copy = (name: string, value: number) =>
      `COPY (SELECT i AS id, ${value} AS v FROM range(300000) t(i) ORDER BY hash(i)) TO '${project.path(name)}';`;
    await onDuckdb(":memory:", copy("a.parquet", 1) + copy("b.parquet", 2));
    const { message } = (await project.results((PAIR + OTHER).replaceAll(".csv", ".parquet")))["a.same"];
    assert.equal(message, "300,000 of 300,000 keys break; 300,000 differ in v");
    const rows = (await allFailedRows(project, "a.same")).slice(1);
    assert.deepEqual([rows.length, rows.findIndex(([id], at) => id !== String(at))], [300_000, -1]);
  });

  it("counts as plain SQL does", async () => {
    const side = fc.array(fc.tuple(fc.option(fc.nat(12), { freq: 12 }), fc.option(fc.nat(1), { freq: 4 })), {
      minLength: 1,
      maxLength: 10,
      size: "max",
    });
    const cases = fc.sample(fc.tuple(side, side), { seed: 7, numRuns: 15 });
    const fill = (name: string, rows: unknown[][]) =>
      `CREATE TABLE ${name} (id int, v int); INSERT INTO ${name} VALUES ${rows.map((row) => `(${row.map(String)})`)};`;
    const project = await TestProject.onSqlite(
      cases.map(([a, b], at) => fill(`a${at}`, a) + fill(`b${at}`, b)).join(""),
    );
    const rules = cases.map(
      (_, at) => `dataset b${at}\ndataset a${at}\n  key: id\n  rule same\n    match: b${at}\n  rule plain
    failed_rows: SELECT id FROM (SELECT id, v, 0 s FROM a${at} UNION ALL SELECT id, v, 1 FROM b${at}) GROUP BY id
      HAVING id IS NULL OR count(*) <> 2 OR sum(s) <> 1 OR count(DISTINCT coalesce(v, -1)) > 1
    tested_rows: SELECT count(*) FROM (SELECT id FROM a${at} UNION SELECT id FROM b${at})\n`,
    );
    const results = await project.results(rules.join(""));
    for (const at of cases.keys()) {
      const [ours, plain] = [results[`a${at}.same`], results[`a${at}.plain`]];
      assert.ok(plain.tested > 0);
      assert.deepEqual([ours.failed, ours.tested], [plain.failed, plain.tested]);
    }
  });
});
