import assert from "node:assert/strict";
import { mentionAt } from "../../server/src/ide/mentions";
import { mentionsOf } from "../../server/src/ide/navigation";
import { rename } from "../../server/src/ide/rename";
import { dedent, TestProject } from "../support/project";
import { check } from "./checking";
import { applied, fixture, inRule } from "./fixture";

const PARCELS = "dataset parcels$0\n  file: p.csv\n";
const onFiles = (...lines: string[]) => inRule(...lines).replace("orders\n", "vans\n  file: v.csv\n");

function renamed(text: string, name: string, others: Record<string, string> = {}): string {
  const { context, offset } = fixture(text, others);
  return applied(context, rename(context, offset, name, [context.project]));
}

describe("a rename", () => {
  // Each text is renamed at the cursor, and `@` marks the words that must follow.
  // prettier-ignore
  const WHOLE: Record<string, [from: string, text: string]> = {
    "a template's SQL": ["parcels", `dataset @$0\n  file: p.csv\n${onFiles("use: t")}template t\n  failed_rows: SELECT @.sku FROM @\n  failed_rows.postgres: SELECT 1 FROM parcels\n`],
    "a template that no rule uses": ["parcels", "dataset @$0\n  file: p.csv\ntemplate t\n  failed_rows: SELECT 1 FROM @\n"],
    "the name that a template gives its own rows": ["parcels", "dataset @$0\n  file: p.csv\n  rule r\n    use: t\ntemplate t\n  expect: @.qty > 0\n"],
    "a template's default, its call and its example": ["parcels", `dataset @$0\n  file: p.csv\n${onFiles("use: t")}template t(other: table = @)\n  example:\n    where: true\n    use: t(other = @)\n  use: references(sku, @, sku)\n`],
    "a schema and a whole row": ["parcels", `dataset @$0\n  file: p.csv\n${onFiles("failed_rows: SELECT to_json(@) FROM main.@")}`],
    "an argument that is matched": ["parcels", "dataset @$0\n  file: p.csv\ndataset orders\n  key: id\n  rule r\n    use: t(@)\ntemplate t(other: table)\n  match: ${other}\n"],
    "a rule that stands alone, as a table": ["solo", `rule @$0\n  file: p.csv\n  expect: true\n${onFiles("failed_rows: FROM @")}denoise d\n  date: 2026-01-01\n  rules: @\n`],
    "a template in any line of an example": ["big", "template @$0(column: column)\n  example:\n    each: a, b\n    use: @(${column}) # why\n  expect: ${column} > 9\n"],
    "a parameter in an example": ["limit", "template big(@$0: number)\n  example: use: big(@ = 5)\n  expect: id > ${@}\n"],
    "a probe in last_values and denoise": ["stats", `dataset orders\n  probe @$0\n    python: def process(): return {'stats': 1}\n  rule r\n    python:\n      def process(last_values):\n          return last_values["python:stats:@"].get_value()\ndenoise d\n  date: 2026-01-01\n  rules: orders.@\n`],
    "an alias that its own select list uses": ["twice", onFiles("failed_rows: SELECT qty * 2 AS @$0, @ + 1 FROM vans")],
    "an alias whose field is read": ["box", onFiles("failed_rows: SELECT @.size FROM (SELECT struct_pack(size := qty) AS @$0 FROM vans)")],
    "a dataset in a rule with a baseline": ["parcels", `dataset @$0\n  file: p.csv\n${onFiles("use: t", "verify: dynamic")}template t\n  metric: SELECT sum(@.qty) FROM @\n`],
    "only itself, for a block that repeats a name": ["parcels", `dataset parcels\n  file: p.csv\ndataset @$0\n  file: q.csv\n${onFiles("failed_rows: FROM parcels")}`],
  };
  for (const [title, [from, text]] of Object.entries(WHOLE)) {
    it(`changes ${title}`, () =>
      assert.equal(renamed(text.replaceAll("@", from), "fresh"), text.replace("$0", "").replaceAll("@", "fresh")));
  }

  it("changes a name in any letter case, and in quotes", () => {
    const text = (header: string, ...uses: string[]) =>
      `dataset ${header}\n  file: p.csv\n${onFiles(`failed_rows: SELECT ${uses[0]}.sku FROM ${uses[1]}`)}  rule s\n    use: references(sku, ${uses[2]}, sku)\n  rule m\n    match: ${uses[3]}\n`;
    assert.equal(
      renamed(text("parcels$0", "Parcels", '"PARCELS"', "PARCELS", '"parcels"'), "boxes"),
      text("boxes", "boxes", "boxes", "boxes", "boxes"),
    );
  });

  it("leaves a template whose rules read a table of that name on a connection", () => {
    const rest = `${inRule("use: t")}template t\n  failed_rows: SELECT 1 FROM parcels\n`;
    assert.equal(renamed(PARCELS + rest, "boxes"), `dataset boxes\n  file: p.csv\n${rest}`);
  });

  const denoise = (line: string) => `denoise d\n  date: 2026-01-01\n  ${line}\n`;
  // prettier-ignore
  const REFUSED: Record<string, [text: string, to: string, reason: RegExp, others?: Record<string, string>]> = {
    "a CTE would capture a use": [PARCELS + onFiles("failed_rows: WITH Boxes AS (SELECT 1) FROM parcels"), "boxes", /line 6 of a\.dqrule.*something else/],
    "a CTE would capture ${tableName}": [`${PARCELS}  rule r\n    failed_rows: WITH boxes AS (SELECT 1) FROM \${tableName}\n`, "boxes", /line 4 .*would hide the dataset/],
    "an alias would capture a qualifier": [PARCELS + onFiles("failed_rows: SELECT 1 FROM parcels WHERE EXISTS (FROM vans boxes WHERE boxes.sku = parcels.sku)"), "boxes", /something else/],
    "a column would capture a whole row": [PARCELS + onFiles("failed_rows: SELECT to_json(parcels) FROM parcels"), "qty", /something else/],
    "it would capture a name that is unknown": [PARCELS + onFiles("failed_rows: FROM boxes"), "boxes", /The boxes there would come to stand for it/],
    "another dataset has the name in another case": [PARCELS + onFiles("expect: true"), "VANS", /taken/],
    "a template means two things by it": [`${PARCELS}${inRule("use: t")}${onFiles("use: t")}template t\n  failed_rows: SELECT 1 FROM parcels\n`, "boxes", /line 11 .*For the rule orders\.r/],
    "a statement names it in a form of its own": [PARCELS + onFiles("failed_rows: FROM (SUMMARIZE parcels)"), "boxes", /Write that as FROM/],
    "a glob would lose a rule": [`${PARCELS}  rule r\n    expect: true\n${denoise("rules: parc*")}`, "boxes", /block d would stop covering parcels\.r/],
    "a glob would lose the warning about unchecked rows": [PARCELS + denoise("rules: parc*.unchecked_rows"), "boxes", /would stop covering parcels\.unchecked_rows/],
    "a glob would gain a rule": [inRule("expect: true").replace("rule r", "rule r$0") + denoise("rules: *.vol*"), "volume", /start to cover orders\.volume/],
    "a type would become a check": [`${inRule("expect: true")}template t$0\n  expect: true\n${denoise("types: t")}`, "numeric", /line 6|something else|start to cover/],
    "a rule would be invalid": [inRule("expect: true").replace("rule r", "rule r$0"), "if_empty", /orders\.r would be invalid/],
    "a script's file names the probe": ["dataset orders\n  probe p$0\n    python: p.py\n  rule r\n    python: r.py\n", "q", /r\.py asks for a metric/, { "r.py": "# last_values['python:n:p']" }],
    "a script compares the dataset's name": [`${PARCELS}  rule r\n    python: def process(v, dataset): return 'OK' if dataset.name == 'parcels' else 'ERROR'\n`, "boxes", /may compare dataset\.name/],
    "history could not follow the alias": [onFiles("metric: SELECT sum(n) FROM (SELECT qty AS n$0 FROM vans WHERE n > 0)", "verify: day_1", "fail: > 5%"), "m", /vans\.r would lose its history/],
    "history could not follow a whole row": [PARCELS + onFiles("metric: SELECT count(DISTINCT parcels) FROM parcels", "verify: dynamic"), "boxes", /vans\.r would lose its history/],
    "USING joins on the alias": [inRule("failed_rows: SELECT 1 FROM (SELECT id AS n$0 FROM orders) a JOIN (SELECT id AS n FROM customers) b USING (n)"), "m", /USING needs/],
    "an alias may be an unknown column": [inRule("failed_rows: SELECT v + 1 AS v$0 FROM elsewhere WHERE v > 0"), "w", /not known/],
    "a CTE would take an unknown table's name": [inRule("failed_rows: WITH w$0 AS (SELECT 1) SELECT 1 FROM w, elsewhere"), "elsewhere", /taken/],
  };
  for (const [title, [text, to, reason, others]] of Object.entries(REFUSED)) {
    it(`is refused when ${title}`, () => assert.throws(() => renamed(text, to, others), reason));
  }
});

describe("names in templates and in any case", () => {
  it("are found as a column's references", () => {
    const text = `dataset orders\n  key: amo$0unt\n  rule r\n    use: t\ntemplate t\n  expect: AMOUNT > 0\n`;
    const { context, offset } = fixture(text);
    const found = mentionsOf(context, mentionAt(context, offset)!.target);
    assert.deepEqual(
      found.map(({ location }) => context.tree.text.slice(location.start, location.end)),
      ["amount", "AMOUNT"],
    );
  });

  it("have a reference or a diagnostic, and never both or neither", async () => {
    const query = "SELECT v.qty AS n, n + 1, m, v.nope, x.qty, v, s.a FROM VANS v, (SELECT 1 AS s) u ORDER BY n";
    const folder = new TestProject({ "v.csv": "sku,qty\na,1\n" });
    const text = onFiles(`failed_rows: ${query}`);
    await check(folder, text);
    const marked = (await check(folder, text, { offline: true })).map(({ word }) => word);
    const { context } = fixture(text);
    const unresolved = [...query.matchAll(/(?<!x\.|s\.)\b([a-z]+|VANS)\b/g)]
      .filter(({ index }) => !mentionAt(context, text.indexOf(query) + index))
      .map(([word]) => word);
    assert.deepEqual(
      [marked, unresolved],
      [
        ["m", "nope", "x"],
        ["m", "nope", "x"],
      ],
    );
  });

  it("are checked as a run reads them, with an engine and without", async () => {
    const folder = new TestProject({ "p.csv": "sku\na\n", "v.csv": "sku\na\n" });
    const rules = dedent(`
      dataset parcels
        file: p.csv
      dataset vans
        file: v.csv
        rule a
          use: references(sku, PARCELS, sku)
        rule b
          use: t
      template t
        failed_rows: SELECT sku FROM Parcels WHERE sku IS NULL
    `);
    assert.deepEqual(await check(folder, rules), []);
    assert.deepEqual(await check(folder, rules, { offline: true }), []);
    const found = await check(folder, rules.replace("WHERE sku", "WHERE skus"), { offline: true });
    assert.match(found[0].message, /parcels has no column "skus"/);
  });
});
