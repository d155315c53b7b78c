import assert from "node:assert/strict";
import { cleanUpFolders, file, type Folder } from "./support";

const ROWS = [{ id: 1 }, { id: 2 }];
const json = (value: unknown, options?: string, path = "t.json"): Folder =>
  file(path, JSON.stringify(value), { options });

describe("the records of a JSON file", () => {
  cleanUpFolders();

  const WRAPPED = {
    "a count": { count: 2, next: null, results: ROWS },
    nothing: { orders: ROWS },
    "paging, and no errors": { data: ROWS, errors: [], meta: { sources: [{ name: "a" }] }, hasMore: false },
    "a wrapper of its own": { data: { orders: ROWS, totalCount: 2 } },
  };
  for (const [name, value] of Object.entries(WRAPPED)) {
    it(`are a list that has ${name} beside it, however it is laid out`, async () => {
      const text = JSON.stringify(value);
      for (const layout of [text, `${text}\n`, JSON.stringify(value, null, 2), text.replace("},{", "}\n,{")]) {
        assert.deepEqual(await file("t.json", layout).rows(), [["1"], ["2"]]);
      }
    });
  }

  it("are none in an answer with an empty list", async () => {
    assert.deepEqual(await json({ count: 0, results: [] }).rows("SELECT count(*) FROM t"), [["0"]]);
    assert.deepEqual((await json({ pages: [] }).error()).details.suggestedOptions, ["records='pages'", "records=''"]);
  });

  it("are for `records` to say where it is unclear, and each choice works", async () => {
    const order = { id: 7, "ship.to": { stops: [{ id: 3 }] }, items: ROWS };
    const { details } = await json(order).error();
    assert.deepEqual(details.suggestedOptions, ["records='items'", "records='ship.to.stops'", "records=''"]);
    const sums = details.suggestedOptions.map((options) =>
      json(order, options).rows("SELECT count(*), sum(id) FROM t"),
    );
    assert.deepEqual(await Promise.all(sums), [[["2", "3"]], [["1", "3"]], [["1", "7"]]]);
    const graph = await json({ nodes: ROWS, links: ROWS }).error();
    assert.deepEqual(graph.details.suggestedOptions, ["records='nodes'", "records='links'", "records=''"]);
  });

  it("are offered where an array holds them in a list, after a description", async () => {
    const answer = [{ page: 1, total: 2 }, ROWS];
    assert.deepEqual((await json(answer).error()).details.suggestedOptions, ["records='1'"]);
    assert.deepEqual(await json(answer, "records='1'").rows(), [["1"], ["2"]]);
    assert.equal((await json([ROWS, ROWS]).error()).message, "t.json, object 1: a row must be an object.");
  });

  it("is the object itself when it has no list of objects, or is a line of JSON Lines", async () => {
    assert.deepEqual(await json({ id: 7, tags: ["a", "b"] }).rows("SELECT id FROM t"), [["7"]]);
    assert.deepEqual(await json({ items: ROWS }, undefined, "t.jsonl").rows("SELECT len(items) FROM t"), [["2"]]);
  });

  it("come from every page, and a page that lacks them is an error", async () => {
    const page = JSON.stringify({ results: ROWS });
    const options = "records='results'";
    assert.equal((await file("t.jsonl", `${page}\n${page}\n`, { options }).rows()).length, 4);
    assert.equal((await file("t.json", `[${page}, ${page}]`, { options }).rows()).length, 4);
    assert.equal(
      (await file("t.jsonl", `${page}\n{"error": 429}\n`, { options }).error()).message,
      "t.jsonl, line 2: there is no list at results.",
    );
  });

  it("are the features of GeoJSON, with their properties as columns", async () => {
    const features = [
      { type: "Feature", id: "a", properties: { ID: 1, n: 5 }, geometry: { type: "Point", coordinates: [1.5, 2] } },
      {
        type: "Feature",
        id: "b",
        properties: { ID: 2 },
        geometry: {
          type: "LineString",
          coordinates: [
            [0, 1],
            [2, 3],
          ],
        },
      },
    ];
    for (const path of ["t.geojson", "t.json"]) {
      const data = json({ type: "FeatureCollection", name: "stops", features }, undefined, path);
      assert.deepEqual(await data.rows("SELECT id, n, feature_id, geometry.type FROM t"), [
        ["1", "5", "a", "Point"],
        ["2", null, "b", "LineString"],
      ]);
    }
  });
});
