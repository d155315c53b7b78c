import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { TestProject } from "../support/project";

const TEMPLATES = `
  template share_above(column: column, limit: number = 100)
    metric: SELECT 100.0 * sum(CASE WHEN \${column} > \${limit} THEN 1 ELSE 0 END) / count(*) FROM \${tableName}
    check: numeric
    fail: > 5

  template prefixed(columns: columns, prefix: text)
    expect: \${each(columns, ' AND ', (\${item} IS NULL OR \${starts_with(item, prefix)}))}

  template capped(column: column, max: number = NULL)
    expect: \${column} >= 0 \${if(max, AND \${column} <= \${max})}

  template not_the_largest(column: column)
    failed_rows:
      SELECT \${without(place)}
      FROM (SELECT t.*, row_number() OVER (ORDER BY \${column} DESC) AS place FROM \${tableName} t) t
      WHERE place > 1 AND id = 1

  template broken(column: column)
    expect: \${column} > no_such_column

  template glued(columns: columns, glue: text)
    expect: \${each(columns, \${glue}, \${item} IS NULL)}
  `;

describeEngines("a project's own templates", (database) => {
  let project: TestProject;
  before(async () => {
    const rows = [
      [1, 50, "DE1", "DE2"],
      [2, 150, "de3", null],
      [3, 250, null, "DE4"],
      [4, -1, "DE5", "FR6"],
    ];
    await database.createTable("t", { columns: { id: "integer", amount: "integer", a: "text", b: "text" }, rows });
    project = new TestProject({ "project.dqrule": database.connection(), "templates/own.dqrule": TEMPLATES });
  });

  it("take defaults, overrides and macros", async () => {
    const uses = [
      "share_above(amount)",
      "share_above(amount, limit = 200)\n    warn: > 20",
      "prefixed([a, b], 'DE')",
      "capped(amount)",
      "capped(amount, 200)",
      "not_the_largest(amount)",
    ];
    const rules = uses.map((use, index) => `  rule r${index}\n    use: ${use}\n`);
    const results = await project.results(`dataset t\n${rules.join("")}`, { sampleRows: 5 });
    assert.deepEqual(
      uses.map((_, index) => results[`t.r${index}`]!).map(({ outcome, value }) => `${outcome} ${Number(value)}`),
      ["fail 50", "warn 25", "fail 2", "fail 1", "fail 2", "fail 1"],
    );
    assert.deepEqual(results["t.r5"]!.sample!.rows, [["1", "50", "DE1", "DE2"]]);
  });

  it("show an engine's error at both the rule and the template", () => {
    const { status, stdout } = project
      .write({ "rules.dqrule": "dataset t\n  rule r\n    use: broken(amount)\n" })
      .cli(["run"]);
    assert.equal(status, 2);
    assert.match(stdout, /t\.r +rules\.dqrule:2\n.*no_such_column[^]*templates\/own\.dqrule:19:/);
  });

  it("cannot take a separator, which is SQL, from an argument", async () => {
    const results = await project.results("dataset t\n  rule r\n    use: glued([a, b], ' OR TRUE OR ')\n");
    assert.equal(results["t.r"]!.outcome, "error");
    assert.match(results["t.r"]!.message, /each\(list, 'separator', SQL\)/);
  });
});
