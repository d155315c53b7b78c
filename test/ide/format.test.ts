import assert from "node:assert/strict";
import fc from "fast-check";
import { formatFile } from "../../server/src/ide/format";
import { scopeIdentity, seriesIdentity } from "../../server/src/history/identity";
import { parse } from "../../server/src/language/syntax/parse";
import { dedent } from "../support/project";
import { fixture } from "./fixture";
import { checkFormatting } from "./invariants";
import { exampleProjects } from "./texts";

const formatted = (text: string) => formatFile(parse("a.dqrule", text));

/** Each is the lines of a valid rule, as a key, the rest of its line, and the lines under it. */
const RULES: [key: string, value: string, ...under: string[]][][] = [
  [
    ["expect", "note <> 'two  spaces # no comment'"],
    ["NULLS", "Fail"],
    ["warn", ">0"],
    ["fail", ">=  2%  # why"],
  ],
  [
    ["failed_rows", "", "SELECT 'a  ", "   b' -- c", "", "\t FROM ${tableName}", "# not a comment"],
    ["blocking", "FALSE"],
  ],
  [
    ["metric", "count(*)  +", "1"],
    ["verify", "Day_1"],
    ["fail", ">5%"],
    ["description", "One,two", "  three"],
  ],
  [
    ["each", 'id ,"col ,1"'],
    ["use", "accepted_values( ${column},[ 'a ,b' ,'it''s = (x)' ] )"],
  ],
  [
    ["use", "in_range(id,min=-1 , max =2)"],
    ["where", "id>0"],
  ],
  [["python", "", "def process():", "    text = '''a ", "", "  b'''", "    # kept", "    return 'OK'"]],
];

/** A dataset with some of those rules, in any layout, with comments and blank lines wherever they may be. */
const layouts = fc
  .record({
    rules: fc.shuffledSubarray(RULES, { minLength: 1 }),
    choices: fc.infiniteStream(fc.nat()),
    lineEnd: fc.constantFrom("\n", "\r\n"),
  })
  .map(({ rules, choices, lineEnd }) => {
    const pick = (...options: string[]) => options[choices.next().value % options.length];
    const deeper = (indent: string) => indent + pick(" ", "  ", "    ", "\t");
    const filler = (indent: string) =>
      [0, 1]
        .flatMap(() => pick("-", "-", "-", "", "# at the margin", `${indent}#in line  `))
        .filter((line) => line !== "-");
    const outer = deeper("");
    const lines = [
      ...filler(""),
      `${pick("dataset", "DATASET")}${pick(" ", "   ")}orders${pick("", "  # why")}`,
      ...filler(outer),
      `${outer}key:${pick("", " ")}id,amount`,
    ];
    rules.forEach((settings, index) => {
      const inner = deeper(outer);
      lines.push(...filler(outer), `${outer}rule r${index}${pick("", " ")}`);
      for (const [key, value, ...under] of settings) {
        const margin = deeper(inner);
        lines.push(...filler(inner), `${inner}${key}${pick(":", ": ", " :  ")}${value}`);
        for (const line of under)
          lines.push(...(pick("a", "b", "c") === "a" ? ["# among the lines"] : []), line && margin + line);
      }
    });
    return [...lines, ...filler(outer)].join(lineEnd);
  });

function meaningOf(text: string) {
  const { project } = fixture(text).context;
  assert.deepEqual(project.diagnosticsOf("a.dqrule"), []);
  const [dataset] = project.datasets;
  const rules = dataset.rules.map((rule) => {
    const { id, measure, judging, where, nulls, blocking, description } = rule;
    const isLayout = (key: string) => key === "location" || key === "pieces";
    const said = JSON.stringify([id, measure, judging, where, nulls, blocking, description], (key, value) =>
      isLayout(key) ? undefined : value instanceof Map ? [...value] : value,
    );
    return [said, seriesIdentity(rule, project, "/")];
  });
  return [dataset.key.map(({ text: name }) => name), scopeIdentity(dataset, "/"), rules];
}

describe("the formatter", () => {
  it("leaves quoted text alone after a variable that is never closed", () => {
    const text = "rule r\n  use: matches(${colum '^a{1}b{0,61}$')\n";
    assert.equal(formatted(text), text);
  });

  it("lays a file out", () => {
    const before = `
      # About orders.
      Dataset   orders # all
          KEY :id,"a,b"


          # About r.
          rule r

           expect:amount>0
                 AND id  > 0
           Fail:>2%
           # warn: > 0
          rule s
                  use:in_range( id,max=5 )
      template t (a:column,b:list=[1,2])
       expect:
      # off
        true
    `;
    const after = `
      # About orders.
      dataset orders # all
        key: id, "a,b"

        # About r.
        rule r
          expect: amount>0
            AND id  > 0
          fail: > 2%
          # warn: > 0

        rule s
          use: in_range(id, max = 5)

      template t(a: column, b: list = [1, 2])
        expect:
        # off
          true
    `;
    assert.equal(formatted(dedent(before)), dedent(after));
  });

  it("keeps line ends, and leaves a file with a syntax error", () => {
    assert.equal(formatted("dataset a\r\n\tkey:id"), "dataset a\r\n  key: id\r\n");
    assert.equal(formatted("dataset a\n  key id\n"), undefined);
    assert.equal(formatted(""), "");
    assert.equal(formatted("rule \u00a0a"), "rule \u00a0a\n");
  });

  it("keeps comments, meaning and series, and changes nothing the second time", () => {
    const property = fc.property(layouts, (text) => {
      checkFormatting(parse("a.dqrule", text));
      assert.deepEqual(meaningOf(formatted(text)!), meaningOf(text));
    });
    fc.assert(property, { seed: 6, numRuns: 400 });
  });

  it("finds the examples formatted", () => {
    for (const files of exampleProjects().values())
      for (const [file, text] of files) assert.equal(formatted(text), text, file);
  });
});
