import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { TestProject } from "../support/project";

describe("dqrule templates", () => {
  const project = new TestProject({
    "templates/finance/money/limits.dqrule": `
      # Reviewed by the finance team.
      template small(column: column, limit: number = 100)
        description: Fails *large* amounts, <b>always</b>\u001b[2J.
        example: use: small(amount)
        use: in_range(\${column}, max = \${limit})
      `,
    "rules.dqrule": `
      dataset orders
        file: orders.csv
        rule cheap
          use: small(amount)
        rule keys
          each: id, code
          use: unique(\${column})
      `,
  });

  it("lists every template as JSON, with the rules that use it", () => {
    const { status, stdout } = project.cli(["templates", "--format", "json"]);
    assert.equal(status, 0);
    const templates: Record<string, unknown>[] = JSON.parse(stdout).templates;
    const named = (name: string) => templates.find((template) => template.name === name)!;
    assert.deepEqual(templates[0], {
      name: "small",
      builtIn: false,
      folder: "finance/money",
      description: "Fails *large* amounts, <b>always</b>\u001b[2J.",
      usedBy: ["orders.cheap"],
      parameters: [
        { name: "column", type: "column", default: null },
        { name: "limit", type: "number", default: "100" },
      ],
      example: "use: small(amount)",
    });
    assert.deepEqual(
      ["in_range", "unique", "max_occurrences"].map((name) => [named(name).builtIn, named(name).usedBy]),
      [
        [true, ["orders.cheap"]],
        [true, ["orders.keys.id", "orders.keys.code"]],
        [true, []],
      ],
    );
  });

  it("lists them as text by folder, the project's own first", () => {
    const { stdout } = project.cli(["templates"]);
    assert.match(stdout, /^this project: finance\/money\n {2}small +\(1 rule\) Fails \*large\*/);
    assert.match(stdout, /\nuniqueness\n {2}unique +\(2 rules\) Fails every row/);
    assert.ok(!stdout.includes("\u001b"));
  });

  it("shows one with its parameters, example, rules and source", () => {
    const { status, stdout } = project.cli(["templates", "small"]);
    assert.equal(status, 0);
    assert.match(stdout, /^small\(column: column, limit: number = 100\)\n/);
    assert.match(stdout, /Example\n {2}use: small\(amount\)\n\nUsed by 1 rule\n {2}orders\.cheap\n/);
    assert.match(stdout, /Source \(templates\/finance\/money\/limits\.dqrule:2\)\n {2}template small/);
    assert.match(project.cli(["templates", "not_null"]).stdout, /built in[^]*expect: \$\{column\} IS NOT NULL/);
  });

  it("suggests names for one that it does not know", () => {
    for (const [name, hint] of [
      ["email", "Did you mean valid_email?"],
      ["uniqe", "Did you mean unique?"],
      ["zzz", '"dqrule templates" lists them.'],
    ]) {
      const stderr = `dqrule: There is no template "${name}". ${hint}\n`;
      assert.deepEqual(project.cli(["templates", name!]), { status: 2, stdout: "", stderr });
    }
  });

  it("keeps a description as text in Markdown", () => {
    const { stdout } = project.cli(["templates", "small", "--format", "markdown"]);
    assert.ok(stdout.includes(String.raw`Fails \*large\* amounts, \<b\>always\</b\>`));
    assert.ok(!stdout.includes("\u001b"));
  });

  it("prints the reference page that the manual has", () => {
    const page = readFileSync(join(__dirname, "../../docs/template-library.md"), "utf8").replaceAll("\r\n", "\n");
    const { stdout } = project.cli(["templates", "--built-in", "--format", "markdown"]);
    assert.ok(page === stdout, "Run: dqrule templates --built-in --format markdown > docs/template-library.md");
  });
});
