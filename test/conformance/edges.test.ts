import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { createTables, scenario } from "./run";

// prettier-ignore
const TABLES = {
  readings: {
    columns: { id: "integer", ds: "text", sensor: "text", ts: "timestamp", total: "integer", serial: "integer" },
    rows: [
      [1, "20261120", "c", "2026-11-20 12:00:00", 9, 1],
      [2, "20261125", "a", "2026-11-25 19:30:00", 10, 2],
      [3, "20261125", "a", "2026-11-25 20:00:00", 20, 3],
      [4, "20261125", "b", "2026-11-25 23:50:00", 5, 4],
      [5, "20261126", "b", "2026-11-26 00:10:00", 6, 6],
      [6, "20261126", "a", "2026-11-26 05:00:00", 15, 7],
      [7, "20261126", "a", "2026-11-26 05:30:00", 16, 8],
      [8, "20261126", "c", "2026-11-26 05:30:00", 9, 9],
      // Were it seen, this row of a later day would fill a gap and break an order.
      [9, "20261127", "a", "2026-11-27 09:00:00", 1, 5],
    ],
  },
  stays: {
    columns: { id: "integer", loaded: "date", room: "text", first: "date", last: "date" },
    rows: [
      [1, "2026-11-24", "a", "2026-01-01", "2026-03-01"], [2, "2026-11-25", "a", "2026-01-05", "2026-01-06"],
      [3, "2026-11-26", "a", "2026-01-10", "2026-01-11"], [4, "2026-11-26", "a", "2026-03-01", "2026-03-02"],
      [5, "2026-11-25", "b", "2026-01-01", null], [6, "2026-11-26", "b", "2026-06-01", "2026-06-02"],
      [7, "2026-11-25", "c", "2026-02-01", "2026-02-09"], [8, "2026-11-26", "c", "2026-01-20", "2026-02-02"],
      [9, "2026-11-26", "d", "2026-01-01", "2026-01-09"], [10, "2026-11-27", "d", "2026-01-02", "2026-01-03"],
    ],
  },
  tickets: {
    columns: { id: "integer", day: "date", number: "integer", sold: "timestamp" },
    rows: [
      [1, "2026-11-25", 1, "2026-11-01 08:00:00"], [2, "2026-11-25", 2, "2026-11-01 09:00:00"], [3, "2026-11-25", 3, "2026-11-01 10:00:00"],
      [4, "2026-11-26", 1, "2026-11-01 08:00:00"], [5, "2026-11-26", 3, "2026-11-01 10:00:00"],
    ],
  },
};

const fails = (...ids: number[]) => ({ failed: ids.length, ids });
const passes = { outcome: "pass", failed: 0 } as const;

describeEngines("rules that look across the edge of a day", (database) => {
  before(() => createTables(database, TABLES));

  for (const partition of ["ts", "ds = '$[yyyymmdd]'"]) {
    const dataset = `table: readings\npartition: ${partition}`;
    scenario(database, `the day on which a fault ends, by ${partition}`, { dataset, date: "2026-11-26" }, [
      ["use: max_time_gap(ts, 1h)\nwhere: sensor = 'a'", { ...fails(6), tested: 2 }],
      ["use: max_time_gap(ts, 1h, by = sensor)", { ...fails(6, 8), tested: 4 }],
      ["use: no_sequence_gaps(serial)", fails(5)],
      ["use: no_missing_days(ts, by = sensor)\nscope: partition", fails(8)],
      ["use: increasing(total, ts, by = sensor, strictly = true)", fails(6, 8)],
      ["use: decreasing(total, ts, by = sensor)", fails(5, 7)],
    ]);
  }

  scenario(database, "the day before", { dataset: "table: readings\npartition: ts", date: "2026-11-25" }, [
    ["use: max_time_gap(ts, 1h, by = sensor)", passes],
    ["use: increasing(total, ts, by = sensor)", passes],
  ]);

  scenario(database, "the end of a past date", { dataset: "table: tickets", date: "2026-11-26" }, [
    ["use: not_older_than(day, 24h)", passes],
    ["use: not_in_past(day)", fails(1, 2, 3)],
  ]);

  scenario(database, "rows that arrive late", { dataset: "table: stays\npartition: loaded", date: "2026-11-26" }, [
    ["use: no_overlaps(first, last, by = room)", { ...fails(3, 6, 8), tested: 5 }],
    ["use: increasing(id, first)\nwhere: room = 'c'", fails(8)],
  ]);

  scenario(database, "a day that starts again", { dataset: "table: tickets\npartition: day", date: "2026-11-26" }, [
    ["use: no_sequence_gaps(number)", fails(5)],
    ["use: max_time_gap(sold, 1h)", fails(5)],
    ["use: increasing(number, sold)", passes],
    ["use: increasing(number, sold, by = day, strictly = true)", passes],
  ]);
});

describe("rules that look across the edge of a day [dated files]", () => {
  const rules = `
    dataset d
      file: $[yyyymmdd].csv
      rule gap
        use: max_time_gap(ts, 1h, by = sensor)
      rule order
        use: increasing(total, ts)
        where: sensor = 'a'
  `;

  it("sees the nearest earlier file, whatever its columns and their types, and no later one", async () => {
    const project = new TestProject({
      "20261123.csv": "id,sensor,ts,total,code,old\n1,a,2026-11-23 20:00:00,10.4,x,1\n2,b,2026-11-23 23:50:00,1,y,2\n",
      "20261125.csv": "id,sensor,ts,total,code,new\n3,a,2026-11-25 05:00:00,10,7,1\n4,a,2026-11-25 05:30:00,11,8,2\n",
      "20261126.csv": "id,sensor,ts,total\n5,a,2026-11-25 06:00:00,12\n",
    });
    const failed = async (date: string) => {
      const results = await project.results(rules, { dates: [date], sampleRows: 9, record: false });
      return ["d.gap", "d.order"].map((id) => results[id]?.sample?.rows ?? results[id]?.outcome);
    };
    const row = ["3", "a", "2026-11-25 05:00:00", "10.0", "7", "1"];
    assert.deepEqual(await failed("2026-11-23"), ["pass", "pass"]);
    assert.deepEqual(await failed("2026-11-25"), [[row], [row]]);
    assert.deepEqual(await failed("2026-11-26"), ["pass", "pass"]);
  });
});
