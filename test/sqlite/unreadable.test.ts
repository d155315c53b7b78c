import assert from "node:assert/strict";
import { dataset } from "../engines/rule-support";
import { TestProject } from "../support/project";
import { sqlite3 } from "./support";

describe("SQLite tables whose columns cannot be listed", () => {
  it("give the true cause, and cost the others nothing", async () => {
    const project = new TestProject({ "project.dqrule": "connection db\n  type: sqlite\n  path: db.sqlite\n" });
    sqlite3(
      project.path("db.sqlite"),
      `CREATE VIRTUAL TABLE notes USING fts5(a); CREATE VIRTUAL TABLE boxes USING rtree(a, low, high);
      CREATE VIEW over_notes AS SELECT a FROM notes; CREATE VIEW orphan AS SELECT a FROM gone;
      CREATE TABLE plain AS SELECT 1 AS a`,
    );
    const tables = ["notes", "boxes", "over_notes", "orphan", "plain"];
    const results = await project.results(tables.map((table) => dataset(table, { a: "use: not_null(a)" })).join(""));
    assert.match(results["notes.a"]!.message, /has no fts5 module/);
    assert.match(results["boxes.a"]!.message, /has no rtree module/);
    assert.match(results["over_notes.a"]!.message, /has no fts5 module/);
    assert.match(results["orphan.a"]!.message, /no such table: main\.gone/);
    assert.equal(results["plain.a"]!.outcome, "pass");
  });
});
