import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import * as protocol from "../../server/src/protocol/grid";
import { until } from "../lsp/editor";
import { type Tester, useTesters } from "./support";

const PLAIN: protocol.GridView = { filters: [] };
const grid = "one";

const RULES = `dataset orders
  partition: day
  date: latest
  rule positive
    column: amount
    expect: amount > 0
    save_failed_rows: true
  rule total
    use: sum(amount)
    fail: < 0

dataset odd
  file: odd.csv
  rule none
    forbid: true
  rule million
    failed_rows: SELECT range AS n, 'row ' || range AS label FROM range(1000000)

rule breaks_late
  failed_rows:
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
    SELECT json(CASE WHEN i < 100000 THEN i ELSE '{' END) FROM n
`;
const FILES = { "rules.dqrule": RULES, "odd.csv": 'n,=note\n-3.50,=1+1\n2,"a\tb"\n9007199254740993,\n' };

function open(tester: Tester, id: string, more: { date?: string; saved?: boolean; chosenDate?: string } = {}) {
  return tester.connection.sendRequest(protocol.OpenGridRequest, {
    grid,
    root: tester.root,
    id,
    saved: false,
    ...more,
  });
}

/** Once every row has been read. */
function page(tester: Tester, view = PLAIN, offset = 0, limit = 100) {
  const read = (slice: protocol.GridSlice) =>
    tester.connection.sendRequest(protocol.GridPageRequest, { grid, ...slice });
  return until(async () => !(await read({ view: PLAIN, offset: 0, limit: 1 })).isLoading).then(() =>
    read({ view, offset, limit }),
  );
}

async function exported(tester: Tester, format: protocol.ExportFormat, view = PLAIN): Promise<[number, string]> {
  const params = { grid, view, format, uri: tester.editor.uri("out") };
  return [
    await tester.connection.sendRequest(protocol.ExportGridRequest, params),
    readFileSync(tester.project.path("out"), "utf8"),
  ];
}

describe("the grid of failed rows", () => {
  const start = useTesters();

  it("marks the first column that a condition names, in a rule with no column", async () => {
    const rules = `dataset orders\n  rule a\n    forbid: 'id' || '' <> '' AND abs("Amount") > id\n`;
    const tester = await start({ "rules.dqrule": rules });
    assert.equal((await open(tester, "orders.a")).column, "amount");
  });

  it("opens a rule's rows on its own date or another, and marks its column", async () => {
    const tester = await start(FILES);
    const { date, column } = await open(tester, "orders.positive");
    assert.deepEqual([date, column], ["2026-03-02", "amount"]);
    assert.deepEqual(
      (await page(tester)).rows.map(([id]) => id),
      ["3", "4"],
    );
    await open(tester, "orders.positive", { date: "2026-03-01" });
    assert.deepEqual((await page(tester)).rows, [["2", "2026-03-01", "-7.5", null]]);
    await assert.rejects(open(tester, "orders.total"), /measures a value, so it has no failed rows/);
  });

  it("shows the rows that the run counted, where they depend on the time", async () => {
    const rules = "rule timely\n  file: a.csv\n  partition: day\n  date: latest\n  use: not_in_future(seen)\n";
    const csv = "day,seen\n2020-01-01,2020-01-05\n2020-01-01,2999-01-01\n";
    const tester = await start({ "rules.dqrule": rules, "a.csv": csv });
    for (const [date, failed] of [
      [undefined, 1],
      ["2020-01-01", 2],
    ] as const) {
      assert.equal((await tester.run(undefined, { date })).timely.failed, failed);
      await tester.restart();
      await open(tester, "timely");
      assert.equal((await page(tester)).total, failed);
    }
  });

  it("opens the date that was counted, whatever date runs are given now", async () => {
    const tester = await start(FILES);
    assert.equal((await open(tester, "orders.positive", { chosenDate: "2026-03-09" })).date, "2026-03-09");
    await tester.run(["orders.positive"], { date: "2026-03-01" });
    await tester.restart();
    for (const chosenDate of [undefined, "2026-03-02"]) {
      assert.equal((await open(tester, "orders.positive", { chosenDate })).date, "2026-03-01");
      assert.deepEqual((await page(tester)).rows, [["2", "2026-03-01", "-7.5", null]]);
    }
  });

  it("reads the rows as of the moment of their run", async () => {
    const rules = "rule timely\n  file: a.csv\n  use: not_in_future(seen)\n";
    const tester = await start({ "rules.dqrule": rules, "a.csv": "seen\n2021-01-01\n2999-01-01\n" });
    await tester.run();
    // As if the run had been in 2020.
    const stored = readFileSync(tester.project.path(".dqrule/editor.json"), "utf8");
    const aged = stored
      .replace(/"at":\d+/, `"at":${Date.UTC(2020, 5, 1)}`)
      .replace(/"date":"[\d-]+"/, '"date":"2020-06-01"');
    tester.project.write({ ".dqrule/editor.json": aged });
    await tester.restart();
    await open(tester, "timely");
    assert.equal((await page(tester)).total, 2);
  });

  it("pages, sorts, filters and exports over a million rows", async function () {
    this.timeout(300_000);
    const tester = await start(FILES);
    await open(tester, "odd.million");
    const view = { sort: { column: 0, descending: true }, filters: [{ column: 1, text: "row 99999" }] };
    const [count, text] = await exported(tester, "jsonl", view);
    assert.deepEqual([count, text.split("\n")[0]], [11, '{"n":999999,"label":"row 999999"}']);
    const found = await page(tester, view, 9, 5);
    assert.deepEqual([found.rows.map(([n]) => n), found.matching, found.total], [["999990", "99999"], 11, 1e6]);
    assert.deepEqual((await page(tester, PLAIN, 999_999)).rows, [["999999", "row 999999"]]);
  });

  it("says when reading broke off, and will not export part as the whole", async function () {
    this.timeout(300_000);
    const tester = await start(FILES);
    await open(tester, "breaks_late");
    await assert.rejects(exported(tester, "csv"), /Not all rows could be read/);
    assert.match((await page(tester)).problem!, /Not all rows could be read: malformed JSON/);
    assert.ok(!existsSync(tester.project.path("out")));
  });

  it("copies and exports text that no spreadsheet will run, and numbers as numbers", async () => {
    const tester = await start(FILES);
    await open(tester, "odd.none");
    assert.deepEqual(await exported(tester, "csv"), [3, `n,'=note\n-3.50,'=1+1\n2,"a\tb"\n9007199254740993,\n`]);
    const cells = { grid, view: PLAIN, offset: 0, limit: 2, columns: [1, 0], names: ["=note", "n"] };
    assert.equal(
      await tester.connection.sendRequest(protocol.CopyGridRequest, cells),
      `'=note\tn\n'=1+1\t-3.50\n"a\tb"\t2`,
    );
  });

  it("reads back the rows that were saved for a date, after the source has changed", async () => {
    const tester = await start(FILES);
    for (const date of ["2026-03-01", "2026-03-02"]) await tester.run(["orders.positive"], { date });
    const dates = await tester.connection.sendRequest(protocol.SavedDatesRequest, {
      root: tester.root,
      id: "orders.positive",
    });
    assert.deepEqual(dates, ["2026-03-02", "2026-03-01"]);
    await tester.editor.changeOnDisk("db.sqlite", undefined);
    await open(tester, "orders.positive", { date: "2026-03-01", saved: true });
    assert.deepEqual((await page(tester)).rows, [["2", "2026-03-01", "-7.5", null]]);
    await assert.rejects(open(tester, "orders.positive", { date: "2026-03-05", saved: true }), /No rows .* are saved/);
  });

  it("opens nothing in an untrusted workspace", async () => {
    await assert.rejects(open(await start(FILES, { trusted: false }), "orders.positive"), /trust/i);
  });
});
