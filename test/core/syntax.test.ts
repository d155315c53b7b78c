import assert from "node:assert/strict";
import { parse } from "../../server/src/language/syntax/parse";
import { dedent } from "../support/project";
import { build, checkDiagnostics } from "./check";

const shape = (text: string) => {
  const { blocks, errors } = parse("a.dqrule", dedent(text));
  const of = (block) => [
    `${block.kind} ${block.name?.text}`,
    Object.fromEntries(block.settings.map(({ name, value }) => [name, value.text])),
    ...block.children.map(of),
  ];
  assert.deepEqual(errors, []);
  return blocks.map(of);
};

describe("syntax", () => {
  const plain = "dataset d\n  key: id\n  rule r\n    failed_rows:\n      SELECT *\n        FROM t\n    fail: > 1\n";
  const expected = [["dataset d", { key: "id" }, ["rule r", { failed_rows: "SELECT *\n  FROM t", fail: "> 1" }]]];

  it("reads blocks, and values that lose their common indent", () => assert.deepEqual(shape(plain), expected));

  it("is not changed by a byte-order mark, CRLF, or letter case in keys", () => {
    assert.deepEqual(shape(`\ufeff${plain.replaceAll("\n", "\r\n").replace("key", "KEY")}`), expected);
  });

  it("takes any indent, in tabs too", () => {
    assert.deepEqual(shape("dataset größe-1\n\trule r\n\t     expect: a > 0"), [
      ["dataset größe-1", {}, ["rule r", { expect: "a > 0" }]],
    ]);
  });

  it("keeps blank lines and deep comments in a value, and lets no shallow comment end it", () => {
    const text = "rule r\n  python:\n    # mine\n    a = 1\n\n# not mine\n    b = 2\n";
    assert.deepEqual(shape(text), [["rule r", { python: "# mine\na = 1\n\nb = 2" }]]);
  });

  it("maps each character of a value back to the file", () => {
    const text = "rule r\r\n  expect:\r\n    a > 0\r\n    AND bad\r\n";
    const { value } = parse("a.dqrule", text).blocks[0]!.settings[0]!;
    const { start, end } = value.locate(value.text.indexOf("bad"))!;
    assert.equal(text.slice(start, end), "bad");
  });

  it("takes a comment off a plain value, and leaves a hash in SQL and prose", () => {
    const project = checkDiagnostics(`
      dataset d # the orders
        key: id # unique
        rule r
          description: Ticket #12
          expect: colour <> ' #fff'
          fail: > 3 # a few are fine
    `);
    const { key, rules } = project.datasets[0]!;
    assert.deepEqual(
      [
        key.map(({ text }) => text),
        rules[0].description,
        rules[0].measure.predicate.source.text,
        rules[0].judging.fail.bound,
      ],
      [["id"], "Ticket #12", "colour <> ' #fff'", "3"],
    );
  });

  it("keeps a half-typed value out of the next setting and the next rule", () => {
    const project = checkDiagnostics(`
      dataset d
        rule half
          expect: name = 'abc
                         ^^^^ error: never closed
          fail: > 3
        rule whole
          expect: a > 0
    `);
    assert.deepEqual(
      project.datasets[0]!.rules.map((rule) => project.problemsOf(rule).length),
      [1, 0],
    );
  });

  it("names a misspelt header and a misspelt or repeated key", () => {
    checkDiagnostics(`
      dataset d
        rul a
        ^^^ error: Did you mean rule?
          expect: a > 0
        rule b
          expect: a > 0
          blockng: false
          ^^^^^^^ error: Did you mean blocking?
          expect: a > 1
          ^^^^^^ error: set twice
    `);
  });

  it("places a name that is missing between two lines", () => {
    const project = build({ "r.dqrule": "dataset d\n  key: a,\n    , b\n" });
    const found = project.diagnosticsOf("r.dqrule").map(({ message, location }) => [message, location.start]);
    assert.deepEqual(found, [["A name is missing here.", 24]]);
  });

  it("refuses an indent whose depth is unclear", () => {
    assert.deepEqual(
      parse("a", "dataset d\n  key: id\n\twhere: a > 0").errors.map(({ code }) => code),
      ["mixed-indent"],
    );
  });

  it("warns of a setting that has slipped into a value", () => {
    checkDiagnostics(`
      dataset d
        rule r
          expect: a > 0
            fail: > 3
            ^^^^^ warning: indented deeper
    `);
  });
});
