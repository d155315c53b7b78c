import assert from "node:assert/strict";
import fc from "fast-check";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { allFailedRows } from "./support";

describeEngines("outliers", (database) => {
  let project: TestProject;
  const run = async (table: string, rule: string) =>
    (await project.results(`dataset ${table}\n  key: id\n  rule odd\n    ${rule.replaceAll("\n", "\n    ")}\n`))[
      `${table}.odd`
    ];
  /** The id, and what the measure adds to a row. */
  const found = async (table: string) =>
    (await allFailedRows(project, `${table}.odd`))
      .slice(1)
      .map((row) => [Number(row[0]), row.at(-4), ...row.slice(-3).map(Number)]);
  const numbered = (values: unknown[][]) => values.map((row, at) => [at + 1, ...row]);

  before(async () => {
    project = new TestProject({ "project.dqrule": database.connection() });
    // Of a's ten numbers the quartiles are 3.25 and 7.75, so the IQR is 4.5 and the fences are -3.5 and 14.5.
    // Of b's eleven they are 10 and 12, and the fences 7 and 15.
    const a = [-8, 2, 3, 4, 5, 6, 7, 8, 9, 55, null];
    const b = [-31, 10, 10, 10, 11, 11, 11, 12, 12, 15, 15.5];
    await database.createTable("plain", {
      columns: { id: "integer", a: "integer", b: "decimal(6,2)", flat: "float", confidence: "text" },
      rows: numbered(a.map((value, at) => [value, b[at], at === 0 ? 1000 : 0.1, "x"])),
    });
  });

  it("gives each row its fences and confidence, the surest first", async () => {
    const { message, failed, tested } = await run("plain", "outliers: a");
    assert.deepEqual([message, failed, tested], ["2 of 11 rows fail", 2, 11]);
    assert.deepEqual(await found("plain"), [
      [10, "a", -3.5, 14.5, 10],
      [1, "a", -3.5, 14.5, 50],
    ]);
  });

  it("takes a row's lowest confidence, leaves out the key, and names a column with no spread", async () => {
    const { message } = await run("plain", "outliers: *");
    assert.equal(
      message,
      "3 of 11 rows fail; looked in a, b and flat; the IQR is 0, so outliers cannot be told, in flat",
    );
    assert.deepEqual(await found("plain"), [
      [1, "b", 7, 15, 5],
      [10, "a", -3.5, 14.5, 10],
      [11, "b", 7, 15, 80],
    ]);
  });

  it("counts only the rows whose confidence meets the condition", async () => {
    const conditions = {
      "< 10": 1,
      "<= 10": 2,
      "> 40": 1,
      "between 5..10": 2,
      "outside 5..10": 1,
      "!= 10": 2,
      "< 200": 3,
    };
    const rules = Object.keys(conditions).map(
      (condition, at) => `  rule r${at}\n    outliers: a, b\n    confidence: ${condition}\n`,
    );
    const results = await project.results(`dataset plain\n${rules.join("")}`);
    assert.deepEqual(
      Object.values(results).map(({ failed }) => failed),
      Object.values(conditions),
    );
  });

  it("takes the quartiles of the rule's rows alone", async () => {
    assert.equal((await run("plain", "outliers: a\nwhere: a BETWEEN 0 AND 10")).message, "0 of 8 rows fail");
    assert.equal((await run("plain", "outliers: a\nwhere: a > 1000")).outcome, "no_data");
  });

  it("looks within groups, which NULL and letter case set apart", async () => {
    const group = (name: string | null, values: number[]) => values.map((value) => [name, value]);
    await database.createTable("grouped", {
      columns: { id: "integer", shop: "text", v: "bigint" },
      rows: numbered([
        ...group("a", [1, 2, 3, 4, 100]),
        ...group("A", [100, 101, 102, 103, 1]),
        ...group(null, [1, 2, 3, 4, 9]),
        ...group("b", [5, 5, 5, 5, 900]),
      ]),
    });
    const { message } = await run("grouped", "outliers: v\nby: shop");
    assert.equal(message, "3 of 20 rows fail; the IQR is 0, so outliers cannot be told, in v for 1 group of shop");
    assert.deepEqual(await found("grouped"), [
      [10, "v", 97, 105, 2.040816327],
      [5, "v", -1, 7, 2.105263158],
      [15, "v", -1, 7, 50],
    ]);
  });

  it("leaves a value on a fence alone, in floats and in integers past 2^53", async () => {
    const big = (offset: number) => String(2n ** 58n + BigInt(offset));
    await database.createTable("edge", {
      columns: { id: "integer", f: "float", d: "decimal(18,1)", n: "bigint", over: "bigint" },
      rows: numbered([
        [-0.2, "-0.2", big(-2), big(-2)],
        [0.1, "0.1", big(1), big(1)],
        [0.2, "0.2", big(2), big(2)],
        [0.3, "0.3", big(3), big(3)],
        [0.6, "0.6", big(6), big(7)],
      ]),
    });
    assert.equal((await run("edge", "outliers: f, d, n")).message, "0 of 5 rows fail");
    assert.equal((await run("edge", `outliers: over`)).message, "1 of 5 rows fails");
  });

  it("agrees with quartiles worked out in the test, for groups of every size", async () => {
    const values = fc.array(
      fc.oneof({ weight: 5, arbitrary: fc.nat(20) }, { weight: 1, arbitrary: fc.integer({ min: -200, max: 200 }) }),
      { minLength: 1, maxLength: 14, size: "max" },
    );
    const groups = fc.sample(values, { seed: 11, numRuns: 40 });
    const rows = numbered(groups.flatMap((members, at) => members.map((value) => [at, value])));
    await database.createTable("random", { columns: { id: "integer", g: "integer", v: "integer" }, rows });
    const expected = rows.filter(([, at, value]) => {
      const sorted = groups[at].toSorted((a, b) => a - b);
      const [q1, q3] = [0.25, 0.75].map((share) => {
        const place = (sorted.length - 1) * share;
        return sorted[Math.floor(place)] + (sorted[Math.ceil(place)] - sorted[Math.floor(place)]) * (place % 1);
      });
      return q3 > q1 && (value < q1 - 1.5 * (q3 - q1) || value > q3 + 1.5 * (q3 - q1));
    });
    assert.ok(expected.length > 10);
    assert.equal((await run("random", "outliers: v\nby: g")).failed, expected.length);
    assert.deepEqual(
      (await found("random")).map(([id]) => id).sort((a, b) => a - b),
      expected.map(([id]) => id),
    );
    if (database.dialect !== "postgres") return;
    const [[count]] =
      await database.admin(`SELECT count(*) FROM random JOIN (SELECT g, percentile_cont(0.25) WITHIN GROUP (ORDER BY v) q1,
      percentile_cont(0.75) WITHIN GROUP (ORDER BY v) q3 FROM random GROUP BY g) q USING (g)
      WHERE q3 > q1 AND v NOT BETWEEN q1 - 1.5 * (q3 - q1) AND q3 + 1.5 * (q3 - q1)`);
    assert.equal(Number(count), expected.length);
  });

  it("refuses a column of text", async () => {
    const { outcome, message, cause } = await run("plain", "outliers: confidence");
    assert.deepEqual([outcome, cause.line], ["error", 4]);
    assert.match(message, /takes numeric columns, and "confidence" has the type/);
  });

  // MariaDB cannot store one.
  if (database.dialect !== "mysql") {
    it("is sure of a value that is no finite number", async () => {
      const strays = database.dialect === "sqlite" ? ["n/a", "9e999"] : ["NaN", "Infinity"];
      await database.createTable("strays", {
        columns: { id: "integer", v: "float" },
        rows: numbered([1, 2, 3, null, ...strays].map((value) => [value])),
      });
      await run("strays", "outliers: v\nconfidence: < 1");
      assert.deepEqual((await found("strays")).sort(), [
        [5, "v", 0, 4, 0],
        [6, "v", 0, 4, 0],
      ]);
    });
  }
});

describe("outliers: *", () => {
  it("leaves out declared foreign keys", async () => {
    const project =
      await TestProject.onSqlite(`CREATE TABLE shops (id int PRIMARY KEY); CREATE TABLE t (shop int REFERENCES shops, v int);
      INSERT INTO t VALUES (1, 1), (2, 2), (3, 3), (4, 4), (900, 5)`);
    assert.equal(
      (await project.results("dataset t\n  rule odd\n    outliers: *\n"))["t.odd"].message,
      "0 of 5 rows fail; looked in v",
    );
  });

  it("is an error with no numeric column, or too many", async () => {
    const wide = Array.from({ length: 101 }, (_, at) => at);
    const project = new TestProject({
      "words.csv": "a,b\nx,y\n",
      "wide.csv": `${wide.map((at) => `c${at}`)}\n${wide}\n`,
    });
    const results = await project.results(
      "rule words\n  file: words.csv\n  outliers: *\nrule wide\n  file: wide.csv\n  outliers: *\n",
    );
    assert.match(results.words.message, /no numeric column/);
    assert.match(results.wide.message, /at most 100 columns, and this has 101/);
  });
});
