import assert from "node:assert/strict";
import { TestProject } from "../support/project";

describe("built-in templates on files", () => {
  const run = async (files: Record<string, string>, path: string, uses: readonly string[]) => {
    const rules = uses.map((use, index) => `  rule r${index}\n    use: ${use}\n`);
    const results = await new TestProject(files).results(`dataset t\n  file: ${path}\n${rules.join("")}`, {
      sampleRows: 5,
    });
    return uses.map((_, index) => results[`t.r${index}`]!);
  };

  it("are not stopped by another column whose type is in doubt", async () => {
    const csv = "id,amount,day\n1,5,01/02/2026\n1,n/a,03/04/2026\n3,7,05/06/2026\n";
    const results = await run({ "t.csv": csv }, "t.csv", ["unique(id)", "primary_key(id)", "no_sequence_gaps(id)"]);
    assert.deepEqual(
      results.map(({ failed }) => failed),
      [2, 2, 1],
    );
    assert.deepEqual(results[0]!.sample!.columns, ["id", "amount", "day"]);
  });

  it("find a row that two files of a glob both hold, and do not count the file's name as a column", async () => {
    const files = { "a.csv": "id,name\n1,Ann\n2,Bo\n", "b.csv": "id,name\n2,Bo\n" };
    const results = await run(files, "*.csv", ["no_duplicate_rows", "only_columns(['id', 'name'])"]);
    assert.deepEqual(
      results.map(({ failed }) => failed),
      [2, 0],
    );
  });

  it("have no data in a file with only a header, whose columns can still be checked", async () => {
    const uses = ["positive(id)", "unique(id)", "not_in_future(at)", "valid_email(id)", "has_columns(['id', 'name'])"];
    const results = await run({ "t.csv": "id,at\n" }, "t.csv", uses);
    assert.deepEqual(
      results.map(({ outcome }) => outcome),
      ["no_data", "no_data", "no_data", "no_data", "fail"],
    );
  });
});
