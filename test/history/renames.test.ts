import assert from "node:assert/strict";
import { Period } from "../../server/src/base/time/period";
import { loadProject } from "../../server/src/project/disk/load";
import { findRule } from "../../server/src/run/selection";
import { Workspace } from "../../server/src/workspace";
import { TestProject } from "../support/project";
import { historyOf, noon, recorded } from "./support";

const DATA = { "p.csv": "sku,qty,tax\na,1,0\nb,2,0\nc,4,1\n", "v.csv": "sku\na\nx\ny\nz\nw\n" };
const OTHERS =
  "dataset parcels\n  file: p.csv\ntemplate total(other: table)\n  metric: SELECT sum(qty) FROM ${other}\n";
const DAYS = ["2026-11-25", "2026-11-26", "2026-11-27"] as const;

/** With no partition, only history can give the rule a baseline. */
const rules = (measure: string, filter = "") =>
  `${OTHERS}dataset vans\n  file: v.csv\n  ${filter}\n  rule r\n    ${measure}\n    verify: day_1\n    fail: > 50%\n`;

async function baselinesOn(project: TestProject, day: string, text: string) {
  const { results } = await project.write({ "a.dqrule": text }).run({ nowMs: noon(day) });
  return results.map(({ comparisons, outcome }) => comparisons[0]?.baseline ?? outcome);
}

describe("a rule's history", () => {
  // `@` is the name. It is parcels on the first day, and another on each day after.
  // prettier-ignore
  const KEPT: Record<string, [text: string, value: string]> = {
    "a dataset in its SQL": [rules("metric: SELECT sum(@.qty) FROM @"), "7"],
    "a dataset that its template is given": [rules("use: total(@)"), "7"],
    "a dataset that a built-in template is given": [rules("use: references(sku, @, sku)"), "4"],
    "a dataset in its own dataset's filter": [rules("metric: count(*)", "where: sku NOT IN (SELECT sku FROM @)"), "4"],
    "a CTE": [rules("metric: WITH @ AS (SELECT 9 AS n) SELECT n FROM @"), "9"],
    "a table's alias, in a macro too": [rules("metric: SELECT count(*) FROM ${tableName} @ WHERE ${starts_with(@.sku, 'a')}"), "1"],
    "a column's alias": [rules("metric: SELECT count(@) FROM (SELECT upper(sku) AS @ FROM vans GROUP BY @ ORDER BY @)"), "5"],
  };
  for (const [title, [text, value]] of Object.entries(KEPT)) {
    it(`is kept through two renames of ${title}`, async () => {
      const project = new TestProject(DATA);
      const named = (name: string) => text.replace("dataset parcels", "dataset @").replaceAll("@", name);
      assert.deepEqual(await baselinesOn(project, DAYS[0], named("parcels")), ["no_data"]);
      assert.deepEqual(await baselinesOn(project, DAYS[1], named("boxes")), [value]);
      assert.deepEqual(await baselinesOn(project, DAYS[2], named("Crates")), [value]);
      assert.deepEqual(await recorded(project, "vans.r"), Object.fromEntries(DAYS.map((day) => [day, value])));
    });
  }

  // prettier-ignore
  const APART: Record<string, [before: string, after: string]> = {
    "another dataset": ["count(*) FROM parcels", "count(*) FROM vans"],
    "another column under its own name": ["sum(qty) AS qty FROM parcels", "sum(tax) AS tax FROM parcels"],
    "a filter on a column that is named as an alias is": ["count(*) AS qty FROM parcels WHERE qty > 0", "count(*) AS tax FROM parcels WHERE tax > 0"],
    "the other of two aliases": ["sum(a) FROM (SELECT qty AS a, tax AS b FROM parcels)", "sum(a) FROM (SELECT qty AS b, tax AS a FROM parcels)"],
    "a join on another name": ["count(*) FROM parcels NATURAL JOIN (SELECT 0 AS qty)", "count(*) FROM parcels NATURAL JOIN (SELECT 0 AS tax)"],
    "another column that REPLACE changes": ["sum(qty) FROM (SELECT * REPLACE (0 AS qty) FROM parcels)", "sum(qty) FROM (SELECT * REPLACE (0 AS tax) FROM parcels)"],
    "an alias, where a star gave the column first": ["sum(qty) FROM (SELECT *, qty * 2 AS qty FROM parcels)", "sum(n) FROM (SELECT *, qty * 2 AS n FROM parcels)"],
    "groups of an alias, which were a column's": ["count(*) FROM (SELECT qty > 1 AS qty FROM parcels GROUP BY qty)", "count(*) FROM (SELECT qty > 1 AS big FROM parcels GROUP BY big)"],
    "the alias that EXCLUDE left out": ["sum(#1) FROM (SELECT * EXCLUDE (a) FROM (SELECT qty AS a, tax AS b FROM parcels))", "sum(#1) FROM (SELECT * EXCLUDE (a) FROM (SELECT qty AS b, tax AS a FROM parcels))"],
    "the alias that a pattern passed over": ["sum(COLUMNS('^a')) FROM (SELECT qty AS a, tax AS b FROM parcels)", "sum(COLUMNS('^a')) FROM (SELECT qty AS b, tax AS a FROM parcels)"],
    "aliases that UNPIVOT makes values of": ["sum(v) FROM (SELECT qty AS a, tax AS b FROM parcels) UNPIVOT (v FOR k IN (a, b)) WHERE k = 'a'", "sum(v) FROM (SELECT qty AS b, tax AS a FROM parcels) UNPIVOT (v FOR k IN (b, a)) WHERE k = 'a'"],
  };
  for (const [title, [before, after]] of Object.entries(APART)) {
    it(`does not serve SQL that reads ${title}`, async () => {
      const project = new TestProject(DATA);
      assert.deepEqual(await baselinesOn(project, DAYS[0], rules(`metric: SELECT ${before}`)), ["no_data"]);
      assert.deepEqual(await baselinesOn(project, DAYS[1], rules(`metric: SELECT ${after}`)), ["no_data"]);
    });
  }

  it("takes no sample from a dataset that has been given the old name", async () => {
    const project = new TestProject(DATA);
    const text = rules("metric: SELECT count(*) FROM parcels");
    await baselinesOn(project, DAYS[0], text);
    assert.deepEqual(await baselinesOn(project, DAYS[1], text.replace("p.csv", "v.csv")), ["no_data"]);
    // The first day stands in for the second, whose 5 rows were another file's.
    assert.deepEqual(await baselinesOn(project, DAYS[2], text.replaceAll("parcels", "boxes")), ["3"]);
    assert.deepEqual(await recorded(project, "vans.r"), { [DAYS[0]]: "3", [DAYS[2]]: "3" });
  });

  describe("when two datasets swap their names", () => {
    const text = (one: string, other: string) =>
      `dataset ${one}\n  file: p.csv\ndataset ${other}\n  file: v.csv\ndataset vans\n  file: v.csv\n` +
      [one, other]
        .map(
          (name, at) => `  rule r${at}\n    metric: SELECT count(*) FROM ${name}\n    verify: day_1\n    fail: > 5%\n`,
        )
        .join("");

    it("stays with what it measured", async () => {
      const project = new TestProject(DATA);
      await baselinesOn(project, DAYS[0], text("a", "b"));
      assert.deepEqual(await baselinesOn(project, DAYS[1], text("b", "a")), ["3", "5"]);
      assert.deepEqual(await baselinesOn(project, DAYS[2], text("a", "b")), ["3", "5"]);
    });

    it("does so for samples that do not say what the names stood for", async () => {
      const project = new TestProject(DATA).write({ "a.dqrule": text("a", "b") });
      const history = historyOf(project);
      for (const [id, value] of Object.entries({ "vans.r0": "30", "vans.r1": "50" }))
        history.view.add((await history.seriesOf(findRule(history.project, id))).filing, Period.of(DAYS[0]), {
          value,
          unit: "number",
        });
      await history.view.save();
      assert.deepEqual(await baselinesOn(project, DAYS[1], text("a", "b")), ["30", "50"]);
      assert.deepEqual(await baselinesOn(project, DAYS[1], text("b", "a")), ["30", "50"]);
    });
  });

  it("keeps its saved rows, until a run on their date finds none", async () => {
    const project = new TestProject(DATA);
    const text = `${OTHERS}rule r\n  failed_rows: FROM parcels WHERE tax > 0\n  save_failed_rows: true\n`;
    const saved = () => {
      const model = loadProject(project.root);
      return new Workspace({ root: project.root }).history(model).savedDates(findRule(model, "r"));
    };
    await baselinesOn(project, DAYS[0], text);
    project.write({ "a.dqrule": text.replaceAll("parcels", "boxes"), "p.csv": "sku,qty,tax\na,1,0\n" });
    assert.deepEqual(await saved(), [DAYS[0]]);
    await project.run({ nowMs: noon(DAYS[0]) });
    assert.deepEqual(await saved(), []);
  });

  it("is kept when a probe that its script asks for is renamed", async () => {
    const project = new TestProject(DATA);
    const text = (name: string) =>
      `dataset vans\n  file: v.csv\n  probe ${name}\n    python: def process(): return {'n': 1}\n  rule r\n` +
      `    python: def process(last_values): return 'OK' if last_values['python:n:${name}'].get_value() else 'ERROR'\n`;
    assert.deepEqual(await baselinesOn(project, DAYS[0], text("stats")), ["pass"]);
    assert.deepEqual(Object.keys(await recorded(project.write({ "a.dqrule": text("counts") }), "vans.r")), [DAYS[0]]);
  });
});
