import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { judged } from "./support";

describe("columns that a measure does not look at", () => {
  const project = new TestProject({
    "own.csv": "id,amount,note\n1,5,x\n",
    "renamed.csv": "id,amt\n1,999\n",
    "partly.csv": "id,amt,note\n1,999,x\n",
    "parts/a.csv": "id,amount,note\n1,5,x\n",
    "others.dqrule":
      "dataset renamed\n  file: renamed.csv\ndataset partly\n  file: partly.csv\ndataset parts\n  file: parts/*.csv\n",
  });

  it("keep a match from passing until columns says what to compare", async () => {
    const found = await judged(project, "own\n  file: own.csv\n  key: id", {
      nothing: "match: renamed",
      some: "match: partly",
      named: "match: partly\ncolumns: note",
      keys: "match: renamed\ncolumns: none",
      glob: "match: parts",
    });
    assert.deepEqual(found, {
      nothing:
        'error: The two sides share no column but the key: only own has amount and note, and only renamed has amt. To compare the keys alone, add "columns: none".',
      some: 'warn: 0 of 1 key breaks; not compared: only own has amount, and only partly has amt. Name those to compare in "columns"',
      named: "pass: 0 of 1 key breaks",
      keys: "pass: 0 of 1 key breaks",
      glob: "pass: 0 of 1 key breaks",
    });
  });

  it("keep outliers: * from passing when a word has made text of their numbers", async () => {
    project.write({ "t.csv": "size,same,price,name\n1,7,1,a\n2,7,2,b\n3,7,99999,c\n4,7,unknown,d\n" });
    const { every, named } = await judged(project, "t\n  file: t.csv", {
      every: "outliers: *",
      named: "outliers: size, same",
    });
    assert.match(every, /^(warn|error): .*price/);
    assert.equal(named, "pass: 0 of 4 rows fail");
  });
});

describeEngines(
  "match on long values",
  (database) => {
    it("compares them to their last byte", async () => {
      const columns = { id: "integer", body: database.dialect === "postgres" ? "bytea" : "blob" };
      for (const [name, last] of Object.entries({ a: "x", b: "y" }))
        await database.createTable(name, {
          columns,
          rows: [
            [1, "z".repeat(2_000) + last],
            [2, "z".repeat(2_001)],
          ],
        });
      const project = new TestProject({ "project.dqrule": database.connection(), "b.dqrule": "dataset b\n" });
      assert.deepEqual(await judged(project, "a\n  key: id", { r: "match: b" }), {
        r: "fail: 1 of 2 keys breaks; 1 differs in body",
      });
    });
  },
  ["sqlite", "duckdb", "postgres", "mysql"],
);
