import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { TestProject } from "../support/project";

describe("the manual's pre-commit hooks", () => {
  const manual = readFileSync(join(__dirname, "../../docs/pipelines.md"), "utf8");
  const [check, format] = [...manual.matchAll(/entry: dqrule (.*)/g)].map(([, words]) => words!.split(" "));

  it("take a commit that touches two projects", () => {
    const repository = new TestProject({
      "sales/project.dqrule": "",
      "sales/r.dqrule": "dataset t\n    file: t.csv\n    rule r\n        expect: a > 0\n",
      "stock/project.dqrule": "",
      "stock/r.dqrule": "dataset t\n    file: t.csv\n    rule r\n        use: no_such_template\n",
    });
    const files = ["sales/r.dqrule", "stock/r.dqrule"];
    const checked = repository.cli([...check!, ...files]);
    assert.equal(checked.status, 2);
    assert.match(
      checked.stdout,
      /^stock\/r\.dqrule:4:14: error: .*no_such_template.*\n\n1 error and 0 warnings in 2 files\.\n$/,
    );
    assert.deepEqual(repository.cli([...format!, ...files]), {
      status: 0,
      stdout: `${files.join("\n")}\n`,
      stderr: "",
    });
  });
});
