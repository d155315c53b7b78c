import fc from "fast-check";
import assert from "node:assert/strict";
import { UserError } from "../../server/src/base/errors";
import { Sources } from "../../server/src/catalog/sources";
import type { FileContext } from "../../server/src/ide/context";
import { mentionsIn } from "../../server/src/ide/mentions";
import { declarationOf } from "../../server/src/ide/mentions/targets";
import { rename } from "../../server/src/ide/rename";
import type { Project } from "../../server/src/language/model/types";
import { runRules } from "../../server/src/run/run-rules";
import { TestProject } from "../support/project";
import { applied, fixture } from "./fixture";

const DATE = "2026-11-27";
// Each file has another number of rows and of faults, so a rule that reads the wrong one gives another result.
const DATA = { "p.csv": "sku,qty\na,1\nb,-2\nc,3\n", "v.csv": "sku,qty\na,-1\nx,-2\ny,-3\nz,4\nw,5\n" };
// Few names, so that a new one often meets a CTE, an alias, a column or a glob.
const LOCAL_NAMES = ["w", "boxes", "Crates", "parc_2"];
const NEW_NAMES = [...LOCAL_NAMES, "crates", "fresh", "day-1", "order", "qty", "VANS", "parcels", "numeric", "größe"];

const spelt = (name: string) =>
  fc.constantFrom(name, name.toUpperCase(), `"${name}"`, name[0].toUpperCase() + name.slice(1));

const QUERIES: ((table: string, again: string, local: string) => string)[] = [
  (table, again) => `SELECT ${again}.sku FROM ${table} WHERE ${again}.qty < 0`,
  (table, _, local) => `WITH ${local} AS (SELECT 'a' AS sku) SELECT * FROM ${table} WHERE sku NOT IN (FROM ${local})`,
  (_, __, local) => `WITH ${local} AS (SELECT 'a' AS sku, 7 AS qty) SELECT * FROM \${tableName} WHERE qty < 0`,
  (table, again, local) =>
    `SELECT 1 FROM ${table} WHERE EXISTS (SELECT 1 FROM vans ${local} WHERE ${local}.sku = ${again}.sku)`,
  (table, again) => `SELECT 1 FROM main.${table} WHERE length(CAST(${again} AS text)) > 21`,
  (table, _, local) => `SELECT ${local} FROM (SELECT qty * 2 AS ${local} FROM ${table}) WHERE ${local} > 2`,
];
const query = fc
  .tuple(fc.constantFrom(...QUERIES), spelt("parcels"), spelt("parcels"), fc.constantFrom(...LOCAL_NAMES))
  .map(([write, ...names]) => write(...names));

const projects = fc
  .record({
    own: query,
    other: query,
    shared: query,
    argument: spelt("parcels"),
    fallback: spelt("parcels"),
    rules: fc.constantFrom("parcels", "parcels.own", "parc*", "*.own", "vans.*", "{parcels,vans}.own", "[bc]*", "solo"),
    type: fc.constantFrom("shared", "linked", "references"),
  })
  .map(({ own, other, shared, argument, fallback, rules, type }) => ({
    "a.dqrule": `
      dataset parcels
        file: p.csv
        key: sku
        rule own
          failed_rows: ${own}
        rule via
          use: shared
        rule named
          use: positive_rows(least = 2)
      dataset vans
        file: v.csv
        key: sku
        rule own
          failed_rows: ${other}
        rule via
          use: shared
        rule known
          use: references(sku, ${argument}, sku)
        rule by_default
          use: linked
        rule same
          use: like(parcels)
        rule of_solo
          failed_rows: FROM SOLO
      rule solo
        file: p.csv
        expect: solo.qty > 1
      denoise by_id
        date: ${DATE}
        rules: ${rules}
      denoise by_type
        date: ${DATE}
        types: ${type}
    `,
    "t.dqrule": `
      template shared
        failed_rows: ${shared}
      template linked(other_table: table = ${fallback})
        use: references(sku, \${other_table}, sku)
      template like(twin: table)
        match: \${twin}
      template positive_rows(least: number = 0)
        expect: parcels.qty > \${least}
    `,
  }));

describe("any rename", () => {
  const { root } = new TestProject(DATA);
  const sources = new Sources({ root });
  after(() => sources.close());

  async function resultsOf(project: Project) {
    const { results } = await runRules(project, sources, { dates: [DATE], record: false });
    return results.map(({ outcome, value, failed, tested, denoised }) => ({
      outcome,
      value,
      failed,
      tested,
      denoised,
    }));
  }

  /** Undefined when the rename is refused. */
  function renamed(context: FileContext, choice: number, name: string): Project | undefined {
    const { project, knowledge } = context;
    const places = [...project.files.values()].flatMap(({ tree }) =>
      mentionsIn({ ...context, tree })
        .filter(({ target }) => target.kind !== "connection")
        .filter(({ target }) => project.files.has(declarationOf(project, target)?.file ?? ""))
        .map(({ location }) => ({ tree, offset: location.start })),
    );
    const { tree, offset } = places[choice % places.length];
    try {
      const edits = rename({ ...context, tree }, offset, name, [context.project]);
      const texts = [...project.files.keys()].map((file) => [file, applied(context, edits, file)] as const);
      return knowledge.overlaid(project, new Map(texts));
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }

  it("is refused, or leaves every rule with the result that it had", async function () {
    this.timeout(300_000);
    const counts = { made: 0, refused: 0 };
    const renames = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...NEW_NAMES)), { minLength: 8, maxLength: 8 });
    const property = fc.asyncProperty(projects, renames, async ({ "a.dqrule": text, ...others }, steps) => {
      let { context } = fixture(text, others);
      const expected = await resultsOf(context.project);
      assert.deepEqual(
        expected.filter(({ outcome }) => outcome === "error"),
        [],
      );
      for (const [index, [choice, name]] of steps.entries()) {
        const project = renamed(context, choice, name);
        counts[project ? "made" : "refused"]++;
        context = { ...context, project: project ?? context.project };
        if (index % 4 === 3) assert.deepEqual(await resultsOf(context.project), expected);
      }
    });
    await fc.assert(property, { seed: 2026, numRuns: 12, endOnFailure: true });
    assert.ok(counts.made > counts.refused && counts.refused > 0, JSON.stringify(counts));
  });
});
