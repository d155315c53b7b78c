import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { dataset, outcomes, projectOn } from "./rule-support";
import { until } from "./support";

const FIFTY = [...Array(50).keys()];

describeEngines(
  "scans, by PostgreSQL's own statistics",
  (database) => {
    /** Scans by sequence, scans by index, and rows read, since `table` was made. A backend reports these as it ends. */
    async function reads(table: string): Promise<number[]> {
      const others =
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND usesysid IS NOT NULL AND pid <> pg_backend_pid()";
      await until("the run's backends have ended", async () => (await database.admin(others)).length === 0);
      const [row] =
        await database.admin(`SELECT seq_scan, coalesce(idx_scan, 0), seq_tup_read + coalesce(idx_tup_fetch, 0)
        FROM pg_stat_user_tables WHERE relname = '${table}'`);
      return row!.map(Number);
    }
    const numbers = (table: string) => database.admin(`CREATE TABLE ${table} AS SELECT generate_series(1, 1000) AS n`);

    it("reads a table once for 50 rules of every fusable kind, whatever their `where`", async () => {
      await numbers("fifty");
      const kinds = [
        (at: number) => [`expect: n > ${at}`, at],
        (at: number) => [`forbid: n <= ${at}\nwhere: n % 2 = 0`, Math.floor(at / 2)],
        (at: number) => [`metric: sum(n)\nwhere: n <= ${at}\nfail: < 0`, (at * (at + 1)) / 2],
        (at: number) => [`use: in_range(n, min = ${at})`, at - 1],
        (at: number) => [`use: row_count\nwhere: n > ${at}\nfail: = 0`, 1000 - at],
      ];
      const cases = FIFTY.map((at) => kinds[at % 5]!(at) as [string, number]);
      const rules = dataset("fifty", Object.fromEntries(cases.map(([body], at) => [`r${at}`, body])));
      const results = await projectOn(database).results(rules);
      assert.deepEqual(
        FIFTY.map((at) => Number(results[`fifty.r${at}`]!.value)),
        cases.map(([, value]) => value),
      );
      assert.deepEqual(await reads("fifty"), [1, 0, 1000]);
    });

    it("reads again only for failed rows that will be shown", async () => {
      await numbers("shown");
      const rules = dataset("shown", { good: "expect: n > 0", bad: "expect: n < 1000" });
      const results = await projectOn(database).results(rules, { sampleRows: 5 });
      assert.deepEqual(results["shown.bad"]!.sample!.rows, [["1000"]]);
      assert.equal((await reads("shown"))[0], 2);
    });

    it("gives 1 error and 49 results when one rule divides by zero", async () => {
      await numbers("divided");
      const bodies = FIFTY.map((at) => [`r${at}`, at === 17 ? "expect: 1 / (n - 500) < 9" : `expect: n > ${at}`]);
      const results = await projectOn(database).results(dataset("divided", Object.fromEntries(bodies)));
      assert.deepEqual(
        FIFTY.map((at) => results[`divided.r${at}`]!.failed),
        FIFTY.map((at) => (at === 17 ? null : at)),
      );
      assert.equal(results["divided.r17"]!.outcome, "error");
      assert.match(results["divided.r17"]!.message, /division by zero/);
      // Halving takes two scans at each of six levels.
      assert.ok((await reads("divided"))[0]! <= 13);
    });

    for (const type of ["date", "timestamp", "timestamptz"]) {
      it(`reads one day of a ${type} column through its index`, async () => {
        const table = `indexed_${type}`;
        await database.admin(`CREATE TABLE ${table} (at ${type}, n int); CREATE INDEX ON ${table} (at);
          INSERT INTO ${table} SELECT timestamp '2026-01-01 12:00' + n / 100 * interval '1 day', n FROM generate_series(0, 29999) n;
          ANALYZE ${table}`);
        const [before] = await reads(table);
        const rules = dataset(`${table}\npartition: at\ntimezone: Europe/Paris`, {
          a: "expect: n >= 0",
          b: "expect: n < 0",
        });
        const results = await projectOn(database).results(rules, { dates: ["2026-03-29"] });
        assert.equal(results[`${table}.b`]!.failed, 100);
        const [bySequence, , rowsRead] = await reads(table);
        assert.equal(bySequence, before);
        // The planner also looks at the two ends of the index.
        assert.ok(rowsRead! >= 100 && rowsRead! < 110, `${rowsRead} rows were read`);
      });
    }

    it("reads only the day's partition, by a column or by a predicate", async () => {
      await database.admin(`CREATE TABLE parted (day date, n int) PARTITION BY RANGE (day);
        CREATE TABLE first_day PARTITION OF parted FOR VALUES FROM ('2026-01-01') TO ('2026-01-02');
        CREATE TABLE second_day PARTITION OF parted FOR VALUES FROM ('2026-01-02') TO ('2026-01-03');
        INSERT INTO parted VALUES ('2026-01-01', -1), ('2026-01-02', 1), ('2026-01-02', 2)`);
      const rules = Object.entries({ by_column: "day", by_predicate: "day = '$[yyyy-mm-dd]'" }).map(
        ([name, partition]) =>
          dataset(`${name}\ntable: parted\npartition: ${partition}`, { a: "expect: n > 0", b: "use: not_null(n)" }),
      );
      const results = await projectOn(database).results(rules.join("\n"), { dates: ["2026-01-02"] });
      assert.deepEqual(Object.values(outcomes(results)), ["pass", "pass", "pass", "pass"]);
      assert.deepEqual(
        [await reads("first_day"), await reads("second_day")],
        [
          [0, 0, 0],
          [2, 0, 4],
        ],
      );
    });
  },
  ["postgres"],
);
