import assert from "node:assert/strict";
import { mock } from "node:test";
import { EngineQueries } from "../../server/src/execute/queries";
import { TestProject } from "../support/project";

describe("each over many columns of a file", () => {
  const names = Array.from({ length: 60 }, (_, at) => `c${at}`);
  // Column n holds 0 in its first n % 5 + 1 rows, and then values that differ.
  const lines = Array.from({ length: 8 }, (_, row) => names.map((_, at) => (row <= at % 5 ? 0 : row)).join());
  const project = new TestProject({ "t.csv": [names.join(), ...lines, ""].join("\n") });
  const rule = (call: string, more = "") =>
    `dataset t\n  file: t.csv\n  rule r\n    each: ${names.join(", ")}\n    use: ${call}\n${more}`;
  afterEach(() => mock.restoreAll());

  it("reads the file a few times, and gives each column its own count", async () => {
    const stream = mock.method(EngineQueries.prototype, "stream");
    const results = await project.results(rule("unique(${column})", "    where: c0 < 7\n"));
    assert.deepEqual(
      names.map((name) => [results[`t.r.${name}`].failed, results[`t.r.${name}`].tested]),
      names.map((_, at) => [at % 5 === 0 ? 0 : (at % 5) + 1, 7]),
    );
    assert.ok(stream.mock.callCount() <= 6, `${stream.mock.callCount()} queries`);
  });

  it("costs a column that cannot be read only its own result", async () => {
    project.write({ "u.csv": "a,b,c,d\n1,1,1,03/04/2026\n1,2,3,04/03/2026\n" });
    const results = await project.results(
      "dataset u\n  file: u.csv\n  rule r\n    each: a, b, c, d\n    use: increasing(${column}, b)\n",
    );
    assert.deepEqual(
      ["b", "c", "d"].map((name) => results[`u.r.${name}`].outcome),
      ["pass", "pass", "error"],
    );
  });
});
