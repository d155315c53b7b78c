import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { block, judged, returning, usePython } from "./support";

const DESCRIBE_FRAME = `
  import json
  def process(_, dataset):
      frame = dataset.get_dataframe().sort_values("id")
      return 'OK', json.dumps({name: [str(cells.dtype), *map(str, cells)] for name, cells in frame.items()})`;

describeEngines("Python on an engine", (database) => {
  usePython("pandas");
  let project: TestProject;
  before(async () => {
    project = new TestProject({ "project.dqrule": database.connection() });
    await database.createTable("t", {
      columns: {
        id: "integer",
        big: "bigint",
        amount: "decimal(10,2)",
        label: "text",
        paid: "boolean",
        day: "date",
        seen: "timestamp",
        sent: "timestamptz",
      },
      rows: [
        [
          1,
          "9007199254740993",
          "3.50",
          "007",
          true,
          "2026-11-27",
          "2026-11-27 08:00:00.5",
          "2026-11-27 17:00:00+09:00",
        ],
        [2, null, null, null, null, null, null, null],
        [3, "-1", "-1.50", "B", false, "9999-12-31", "1950-01-01 00:00:00", "2026-11-27 00:00:00+00:00"],
        [4, "-1", "1.00", "b", false, "2026-11-27", "1950-01-01 00:00:00", "2026-11-27 00:00:00+00:00"],
      ],
    });
  });

  it("gives a data frame with the right types and NULLs", async () => {
    const { message } = (await project.results(`dataset t\n${block("rule r", DESCRIBE_FRAME, "where: id < 4")}`))[
      "t.r"
    ];
    assert.deepEqual(JSON.parse(message), {
      id: ["int64", "1", "2", "3"],
      big: ["Int64", "9007199254740993", "<NA>", "-1"],
      amount: ["float64", "3.5", "nan", "-1.5"],
      label: ["str", "007", "nan", "B"],
      paid: database.dialect === "mysql" ? ["Int64", "1", "<NA>", "0"] : ["boolean", "True", "<NA>", "False"],
      day: ["datetime64[us]", "2026-11-27 00:00:00", "NaT", "9999-12-31 00:00:00"],
      seen: ["datetime64[us]", "2026-11-27 08:00:00.500000", "NaT", "1950-01-01 00:00:00"],
      sent: ["datetime64[us, UTC]", "2026-11-27 08:00:00+00:00", "NaT", "2026-11-27 00:00:00+00:00"],
    });
  });

  it("works out column statistics in the engine", async () => {
    const expected = {
      "records:COUNT_RECORDS": "4",
      "col_stats:MIN:amount": "-1.5",
      "col_stats:MAX:big": "9007199254740993",
      "col_stats:SUM:amount": "3",
      "col_stats:AVG:amount": "1",
      "col_stats:STDDEV:amount": "2.5",
      "col_stats:COUNT_NULL:label": "1",
      "col_stats:COUNT_DISTINCT:label": "3",
      "col_stats:MAX:label": "b",
      "col_stats:MIN:day": "2026-11-27",
    };
    const code = returning(
      `'OK', '|'.join(str(last_values[name].get_value()) for name in ${JSON.stringify(Object.keys(expected))})`,
    );
    const { message } = (await project.results(`dataset t\n${block("rule r", code)}`))["t.r"];
    assert.deepEqual(
      message.split("|").map((value) => value.replace(/\.0$/, "")),
      Object.values(expected),
    );
  });

  it("orders numerals in text by their value, and refuses a few words among them", async () => {
    await database.createTable("n", {
      columns: { miles: "text", code: "text", mixed: "text" },
      rows: [
        ["997", "007", "997"],
        ["4983", "010", "4983"],
        ["94", null, ""],
      ],
    });
    const rule = (...names: string[]): string =>
      `python:\n  ${returning(`'OK', '|'.join(last_values['col_stats:' + name].get_value() for name in ${JSON.stringify(names)})`)}`;
    const found = await judged(project, "n", {
      numerals: rule("MIN:miles", "MAX:miles", "MIN:code", "MAX:code"),
      mixed: rule("MAX:mixed"),
    });
    assert.equal(found.numerals, "pass: 94|4983|007|010");
    assert.equal(found.mixed, 'error: "mixed" holds other text among its numerals in 1 row.');
  });
});

describe("Python with pandas", () => {
  usePython("pandas");

  it("keeps a value that does not fit its SQLite column, so that the script can find it", async () => {
    const project = await TestProject.onSqlite(`CREATE TABLE t (id int, n int, day date, seen timestamp);
      INSERT INTO t VALUES (1, 5, '2026-02-30', '2026-11-27T08:00:00Z'), (2, 'n/a', NULL, '2026-11-27 08:00')`);
    const { message } = (
      await project.results(`dataset t\n  timezone: Asia/Tokyo\n${block("rule r", DESCRIBE_FRAME)}`)
    )["t.r"];
    const { n, day, seen } = JSON.parse(message);
    assert.deepEqual(
      [n, day],
      [
        ["object", "5", "n/a"],
        ["object", "2026-02-30", "None"],
      ],
    );
    assert.deepEqual(seen, ["datetime64[us]", "2026-11-27 17:00:00", "2026-11-27 08:00:00"]);
  });

  it("reads every batch, and keeps the columns when there is no row", async () => {
    const lines = Array.from({ length: 10_000 }, (_, at) => `${at},x\n`).join("");
    const project = new TestProject({ "t.csv": `id,c\n${lines}`, "header.csv": "id,c\n" });
    const code =
      "def process(_, dataset):\n    frame = dataset.get_dataframe()\n    return 'OK', f'{list(frame)} {frame.id.sum()}'";
    const results = await project.results(
      `dataset t\n  file: t.csv\n${block("rule all", code)}${block("rule none", code, "where: id < 0")}dataset h\n  file: header.csv\n${block("rule r", code)}${block("rule bad", "1 / 0")}`,
    );
    assert.deepEqual(
      ["t.all", "t.none", "h.r"].map((id) => results[id].message),
      ["['id', 'c'] 49995000", "['id', 'c'] 0", "['id', 'c'] 0"],
    );
    assert.equal(results["h.bad"].outcome, "error");
  });

  it("takes numpy's and pandas' values as metrics", async () => {
    const code = `
      import numpy as np, pandas as pd
      def process():
          return {np.int64(1): np.int64(2), "f": np.float64(0.1), "b": np.True_, "na": pd.NA, "t": pd.Timestamp("2026-11-27")}`;
    const { metrics } = await new TestProject({
      "t.csv": "a\n1\n",
      "r.dqrule": `dataset t\n  file: t.csv\n${block("probe p", code)}`,
    }).run();
    assert.deepEqual(
      metrics.map(({ name, value }) => `${name}=${value}`),
      ["1=2", "f=0.1", "b=true", "na=null", "t=2026-11-27 00:00:00"],
    );
  });
});
