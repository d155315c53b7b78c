import assert from "node:assert/strict";
import { isMarkedReadOnly } from "../../client/src/shared/read-only";

describe("files that VS Code's settings make read-only", () => {
  const paths = ["/home/.work/rules/a.dqrule", "rules/a.dqrule"];

  it("are those that a glob names, by either path", () => {
    for (const glob of ["rules/**", "**/a.dqrule", "/home/*/rules/*.{dqrule,ipynb}"])
      assert.equal(isMarkedReadOnly(paths, { [glob]: true }, {}), true, glob);
  });

  it("are not those that are excluded, elsewhere, or named by a glob that is off", () => {
    assert.equal(isMarkedReadOnly(paths, { "rules/**": true }, { "**/a.dqrule": true }), false);
    assert.equal(isMarkedReadOnly(paths, { "*.dqrule": true, "rules/**": false, "": true }, {}), false);
  });
});
