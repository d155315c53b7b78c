import assert from "node:assert/strict";
import { ProjectBuilder } from "../../server/src/project/project";
import { withBuiltIns } from "../../server/src/project/template";

const PLACES = {
  sqlite: "path: shop.sqlite",
  duckdb: "path: shop.duckdb",
  postgres: "url: postgres://ann@localhost/shop",
  mysql: "url: mysql://ann@localhost/shop",
  trino: "url: http://ann@localhost/hive/shop",
};

describe("the built-in library", () => {
  const templates = withBuiltIns(new Map()).values();

  it("has at least 85 templates, each with a name of its own", () => {
    assert.ok(templates.length >= 85);
    assert.equal(new Set(templates.map(({ name }) => name)).size, templates.length);
  });

  it("gives each a folder, a description and an example of itself", () => {
    for (const { name, folder, description, example, problems } of templates) {
      assert.deepEqual(problems, []);
      assert.notEqual(folder, "", name);
      assert.match(description ?? "", /^(Fails|Measures|Counts|Compares) .+\.$/, name);
      assert.match(example ?? "", new RegExp(`^use: ${name}\\b`));
    }
  });

  for (const [type, place] of Object.entries(PLACES)) {
    it(`has examples that get no diagnostic on ${type}`, () => {
      const rules = templates.map(({ name, example }) => `  rule ${name}\n${example!.replace(/^/gm, "    ")}\n`);
      const files = new Map([
        ["project.dqrule", `connection db\n  type: ${type}\n  ${place}\n`],
        ["rules.dqrule", `dataset orders\n  partition: day\n  date: yesterday\n${rules.join("")}`],
      ]);
      const project = new ProjectBuilder().build(files);
      assert.deepEqual(project.diagnosticsOf("rules.dqrule"), []);
      assert.equal(project.datasets[0]!.rules.filter(({ measure }) => measure).length, templates.length);
    });
  }
});
