import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { resultsOf, scenario } from "./run";

describeEngines(
  "totals of single-precision floats",
  (database) => {
    before(() =>
      database.admin(`
        CREATE VIEW every AS SELECT n, CAST(50 AS real) AS amount FROM generate_series(1, 1000000) AS s(n);
        CREATE VIEW most AS SELECT * FROM every WHERE n > 1;
        CREATE VIEW tenths AS SELECT CAST(0.1 AS real) AS single, 0.1 AS exact FROM generate_series(1, 1000)`),
    );
    scenario(database, "a million 50s", { dataset: "table: every" }, [
      ["use: same_total(amount, most, amount)", { outcome: "fail", number: "50" }],
      ["use: sum(amount)\nfail: < 0", { number: "50000000" }],
      ["use: avg(amount)\nfail: < 0", { number: "50" }],
    ]);
    scenario(database, "beside the decimals that they were rounded from", { dataset: "table: tenths" }, [
      ["use: same_total(single, tenths, exact)", { outcome: "pass" }],
    ]);
  },
  ["duckdb", "postgres"],
);

describeEngines(
  "money",
  (database) => {
    before(() =>
      database.admin(`
        CREATE TABLE paid AS SELECT id, CAST(amount AS money) AS amount FROM (VALUES (1, 1200.5), (2, -3)) AS v(id, amount);
        CREATE TABLE booked AS SELECT id, CAST(amount AS numeric(10, 3)) AS amount FROM paid`),
    );
    scenario(database, "is a number in cells too", { dataset: "table: paid" }, [
      ["metric: sum(amount)\nfail: < 0", { number: "1197.5" }],
      ["use: positive(amount)", { rows: [["2", "-3.00"]] }],
    ]);
    it("matches decimals", async () => {
      const rules = "dataset booked\n\ndataset paid\n  key: id\n  rule same\n    match: booked\n";
      const result = (await resultsOf(database, rules, {}))["paid.same"];
      assert.deepEqual([result?.failed, result?.tested], [0, 2], result?.message);
    });
  },
  ["postgres"],
);

describeEngines(
  "a row value with a NULL field",
  (database) => {
    before(() =>
      database.admin(`
        CREATE TYPE pair AS (a int, b int); CREATE TABLE pairs (id int, p pair); CREATE TABLE known (p pair);
        INSERT INTO pairs VALUES (1, ROW(1, NULL)), (2, ROW(1, NULL)), (3, NULL), (4, NULL)`),
    );
    scenario(database, "is a key", { dataset: "table: pairs" }, [
      ["use: unique(p)", { ids: [1, 2] }],
      ["use: references(p, known, p)", { ids: [1, 2] }],
      ["use: functional_dependency(id, p)", { ids: [1, 2] }],
    ]);
  },
  ["postgres"],
);

describeEngines(
  "what MySQL hides",
  (database) => {
    before(() =>
      database.admin(`
        CREATE TABLE singles (id int, v float); CREATE TABLE exact (id int, v decimal(20, 9));
        INSERT INTO singles VALUES (1, 1234567), (2, 1.1), (3, 16777216), (4, 0), (5, NULL), (6, 1234568);
        INSERT INTO exact VALUES (1, 1234567), (2, 1.1), (3, 16777216), (4, 0), (5, NULL), (6, 1234570);
        CREATE TABLE hidden (id int, place int INVISIBLE);
        INSERT INTO hidden (id, place) VALUES (1, 1), (1, 2), (2, 2), (3, NULL);
        CREATE TABLE days (id int, day date NOT NULL, moment datetime);
        INSERT INTO days VALUES (1, '2026-11-26', '2026-11-26'), (2, '0000-00-00', NULL), (3, '2026-11-00', '2026-00-05')`),
    );

    it("matches a FLOAT by all of its digits", async () => {
      const rules = "dataset exact\n\ndataset singles\n  key: id\n  rule same\n    match: exact\n";
      const result = (await resultsOf(database, rules, {}))["singles.same"];
      assert.deepEqual(result?.sample?.rows, [["6", "differs", "v", "1234568", "1234570.000000000"]], result?.message);
    });

    for (const dataset of ["table: hidden", "table: hidden\nwhere: id > 0"]) {
      scenario(database, `an invisible column, on ${dataset.replace("\n", ", ")}`, { dataset }, [
        ["use: no_duplicate_rows", { ids: [1, 1] }],
        ["use: unique(id)", { ids: [1, 1] }],
        ["use: primary_key(place)", { ids: [1, 2, 3] }],
        ["use: no_sequence_gaps(place, 2)", { failed: 1 }],
      ]);
    }

    for (const [column, where] of [
      ["day", "id < 3"],
      ["day", "id <> 2"],
      ["moment", "id <> 2"],
    ]) {
      const dataset = `table: days\npartition: ${column}\nwhere: ${where}`;
      scenario(database, `a partition on ${column} with a zero date, where ${where}`, { dataset, date: "2026-11-26" }, [
        ["expect: id > 0", { outcome: "error", message: new RegExp(`"${column}" holds .* not a time`) }],
      ]);
    }
  },
  ["mysql"],
);
