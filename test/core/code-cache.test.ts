import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compileBundle, loadBundle } from "../../server/src/cli/code-cache";
import { CLI, TestProject } from "../support/project";

describe("saved bytecode", () => {
  it("is taken by the Node that built it", () => {
    const bundle = join(CLI, "../commands.js");
    assert.equal(compileBundle(bundle, readFileSync(`${bundle}.cache`)).cachedDataRejected, false);
  });

  it("is passed over when it is another V8's, or missing", () => {
    const project = new TestProject({
      "main.js": 'exports.sum = require("./lib/two.js") + require("node:path").sep.length;',
      "main.js.cache": new Uint8Array(64),
      "lib/two.js": "module.exports = 2;",
    });
    assert.deepEqual(loadBundle(project.path("main.js")), { sum: 3 });
  });
});
