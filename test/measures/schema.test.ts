import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";
import { judged } from "./support";

describeEngines("the schema templates", (database) => {
  it("name the columns and their types with no rows shown, and know a type by its usual names", async () => {
    await database.createTable("t", {
      columns: { id: "bigint", code: "varchar(50)", day: "date" },
      rows: [[1, "x", null]],
    });
    const found = await judged(new TestProject({ "project.dqrule": database.connection() }), "t", {
      only: "use: only_columns(['id', 'code'])",
      has: "use: has_columns(['id', 'mail', 'age'])",
      lacks: "use: lacks_columns(['day'])",
      order: "use: column_order(['id', 'day'])",
      type: "use: column_type(day, 'varchar')",
      unsized: "use: column_type(code, 'varchar')",
      size: "use: column_type(code, 'varchar(40)')",
    });
    const { size, ...others } = Object.fromEntries(
      Object.entries(found).map(([name, text]) => [name, text.toLowerCase()]),
    );
    assert.match(size, /^fail: 1 column fails; code \((varchar|character varying)/);
    assert.deepEqual(others, {
      only: "fail: 1 of 3 columns fails; unexpected column: day (date)",
      has: "fail: 2 of 3 columns fail; missing column: mail and age",
      lacks: "fail: 1 of 1 column fails; forbidden column: day (date)",
      order: "fail: 1 of 2 columns fails; position: 2 (expected day, actual code)",
      type: "fail: 1 column fails; day (date)",
      unsized: "pass: 0 columns fail",
    });
  });
});
