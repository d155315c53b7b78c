import assert from "node:assert/strict";
import { RowStore } from "../../server/src/workspace/grid/row-store";
import type { GridView } from "../../server/src/protocol/grid";

const ROWS = [
  ["a", "10", "Ann"],
  ["b", "9007199254740993", "O'Brien"],
  ["c", null, "NULL"],
  ["d", "-3.50", null],
  ["e", "9007199254740992", "100%"],
  ["f", "9", ""],
  ["g", "n/a", "007"],
  ["h", "0.10000000000000001", "7"],
  ["i", "0.1", "joanna"],
];

describe("a grid's rows", () => {
  let store: RowStore;
  before(async () => {
    store = await RowStore.open([
      { name: "id", kind: "text" },
      { name: "id", kind: "decimal" },
      { name: 'odd "name"', kind: "text" },
    ]);
    await store.append(ROWS.slice(0, 4));
    await store.append(ROWS.slice(4));
  });
  after(() => store.close());

  async function idsIn(view: Partial<GridView>, offset = 0, limit = 100): Promise<string> {
    const { rows } = await store.page({ view: { filters: [], ...view }, offset, limit });
    return rows.map(([id]) => id).join("");
  }

  it("come back exactly as they went in, a page at a time", async () => {
    const page = await store.page({ view: { filters: [] }, offset: 2, limit: 4 });
    assert.deepEqual(page, { rows: ROWS.slice(2, 6), matching: 9, total: 9 });
  });

  it("sort numbers exactly, then text, then NULL", async () => {
    assert.equal(await idsIn({ sort: { column: 1, descending: false } }), "dihfaebgc");
    assert.equal(await idsIn({ sort: { column: 1, descending: true } }), "beafhidgc");
    assert.equal(await idsIn({ sort: { column: 1, descending: true } }, 2, 3), "afh");
  });

  const FILTERS: [column: number, text: string, ids: string][] = [
    [1, "> 9", "abe"],
    [1, "> 9007199254740992", "b"],
    [1, "0.1", "i"],
    [1, "= -3.5", "d"],
    [1, "> 100,000", "be"],
    [1, "9,007,199,254,740,993", "b"],
    [1, "!= 10", "bcdefghi"],
    [2, "!= Ann", "bcdefghi"],
    [1, "n/a", "g"],
    [1, ">", "abcdefghi"],
    [2, "ANN", "ai"],
    [2, "null", "d"],
    [2, "not null", "abcefghi"],
    [2, "= NULL", "c"],
    [2, '= ""', "f"],
    [2, "= 7", "h"],
    [2, "%", "e"],
    [2, "'", "b"],
    [2, "') OR true --", ""],
  ];
  for (const [column, text, ids] of FILTERS) {
    it(`filter by ${text}`, async () => assert.equal(await idsIn({ filters: [{ column, text }] }), ids));
  }
});

describe("a grid's filters on times", () => {
  const TIMES = [
    ["a", "2026-11-26 23:59:59.999", "2026-11-26T23:59:59Z", "2026-11-26", "1"],
    ["b", "2026-11-27 00:00:00", "2026-11-27T00:00:00Z", "2026-11-27", "2"],
    ["c", "2026-11-27 08:00:30.5", "2026-11-27T08:00:30Z", "2026-11-27", "3"],
    ["d", "2026-11-28 00:00:00", "2026-11-28T00:00:00Z", "2026-11-28", "4"],
    ["e", null, null, null, null],
  ];
  let store: RowStore;
  before(async () => {
    const kinds = ["text", "timestamp", "text", "date", "integer"] as const;
    store = await RowStore.open(kinds.map((kind) => ({ name: kind, kind })));
    await store.append(TIMES);
  });
  after(() => store.close());

  async function idsFor(column: number, text: string): Promise<string> {
    const { rows } = await store.page({ view: { filters: [{ column, text }] }, offset: 0, limit: 9 });
    return rows.map(([id]) => id).join("");
  }

  it("take a date as its whole day, in a timestamp, in text and in a date", async () => {
    const wanted = { "<=": "abc", "=": "bc", "<": "a", ">": "d", ">=": "bcd", "!=": "ade" };
    for (const column of [1, 2, 3]) {
      for (const [sign, ids] of Object.entries(wanted)) assert.equal(await idsFor(column, `${sign} 2026-11-27`), ids);
    }
  });

  it("take a month or a minute whole too", async () => {
    assert.equal(await idsFor(1, "<= 2026-11"), "abcd");
    assert.equal(await idsFor(2, "= 2026-11-27 08:00"), "c");
    assert.equal(await idsFor(3, ">= 2026-11-27T00:00"), "bcd");
  });

  it("refuse what could only be compared as text", async () => {
    await assert.rejects(idsFor(1, "> 27/11/2026"), /To filter timestamp, write a date as 2026-11-27/);
    await assert.rejects(idsFor(4, "> 1,5"), /To filter integer, write a number/);
  });
});
