import assert from "node:assert/strict";
import { ProjectBuilder } from "../../server/src/project/project";
import type { Location } from "../../server/src/base/text/location";

const CONNECTION = "connection db\n  type: sqlite\n  path: shop.sqlite\n";

function diagnose(files: Record<string, string>, file: string) {
  const project = new ProjectBuilder().build(new Map(Object.entries({ "project.dqrule": CONNECTION, ...files })));
  const textAt = ({ file, start, end }: Location) => files[file]!.slice(start, end);
  return project.diagnosticsOf(file).map(({ severity, location, message, related = [] }) => ({
    severity,
    at: textAt(location),
    message,
    related: related.map(({ location }) => `${location.file}: ${textAt(location)}`),
  }));
}

function diagnoseUse(use: string, templates = "") {
  return diagnose({ "r.dqrule": `dataset t\n  rule r\n    use: ${use}\n`, "t.dqrule": templates }, "r.dqrule");
}

describe("a bad use of a template", () => {
  const cases: [use: string, at: string, message: RegExp][] = [
    ["not_null(a, b)", "b", /one argument too many.*not_null\(column: column\)/],
    ["accepted_values(a)", "accepted_values(a)", /"values" must be given/],
    ["max_occurrences(a, 'two')", "'two'", /"max" takes a number/],
    ["accepted_values(a, 'x')", "'x'", /takes a list/],
    ["accepted_values(a, [open])", "open", /takes a list/],
    ["accepted_values(a, [])", "[]", /at least one value/],
    ["not_null([a, b])", "[a, b]", /one column's name/],
    ["not_older_than(a, 90)", "90", /takes a duration/],
    ["in_range(a, mx = 1)", "mx", /no parameter "mx".*max/],
    ["in_range(a, 1, min = 2)", "min", /given twice/],
    ["not_nul(a)", "not_nul", /no template "not_nul".*not_null/],
    ["max_occurrences(a, 1 OR 1=1)", "OR", /Expected/],
    ["in_range(a, (SELECT 1))", "(", /Expected/],
    ["not_null(a;b)", "a;b", /name/],
    ["matches(a, 'x'' OR 1=1)", "'", /Expected/],
  ];
  for (const [use, at, message] of cases) {
    it(`${use} is an error at ${at}`, () => {
      const found = diagnoseUse(use);
      assert.deepEqual(
        found.map((diagnostic) => [diagnostic.severity, diagnostic.at]),
        [["error", at]],
      );
      assert.match(found[0]!.message, message);
    });
  }
});

describe("a bad template", () => {
  it("in a cycle is an error on the templates and on the rule", () => {
    const templates = "template a\n  use: b\ntemplate b\n  use: a\n";
    assert.match(diagnoseUse("a", templates)[0]!.message, /circle: a → b → a/);
    assert.deepEqual(
      diagnose({ "t.dqrule": templates }, "t.dqrule").map(({ at }) => at),
      ["b", "a"],
    );
  });

  it("with a repeated name is an error, and no rule picks one of the two", () => {
    const templates = "template mine\n  expect: 1 = 1\ntemplate mine\n  expect: 1 = 2\n";
    const [repeated] = diagnose({ "t.dqrule": templates }, "t.dqrule");
    assert.deepEqual([repeated!.severity, repeated!.at], ["error", "mine"]);
    assert.equal(diagnoseUse("mine", templates)[0]!.severity, "error");
  });

  it("with a repeated parameter is an error at it", () => {
    const [repeated] = diagnose({ "t.dqrule": "template t(a: column, a: number)\n  expect: ${a} > 0\n" }, "t.dqrule");
    assert.deepEqual([repeated!.severity, repeated!.at], ["error", "a"]);
  });

  it("with a fault in its SQL points at both the rule and the template", () => {
    const [fault] = diagnoseUse("mine(a)", "template mine(column: column)\n  expect: ${colunm} > 0\n");
    assert.equal(fault!.at, "mine");
    assert.match(fault!.message, /In the template mine.*Did you mean column/);
    assert.deepEqual(fault!.related, ["t.dqrule: colunm"]);
  });

  it("with a built-in's name gets a warning, and changes no other built-in template", () => {
    const files = {
      "t.dqrule": "template matches(column: column)\n  expect: ${column} = 1\n",
      "r.dqrule": "dataset t\n  rule own\n    use: matches(a)\n  rule built_in\n    use: valid_email(a)\n",
    };
    assert.deepEqual(
      diagnose(files, "t.dqrule").map(({ severity }) => severity),
      ["warning"],
    );
    assert.deepEqual(diagnose(files, "r.dqrule"), []);
  });
});
