/* eslint-disable @typescript-eslint/no-require-imports -- Mocha loads a reporter with require. */
const { reporters } = require("mocha");

/** Mocha's own report, closed by one line that a pipeline can read. */
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once("end", () =>
      process.once("exit", () => console.log(`${this.stats.passes} passed, ${this.stats.failures} failed`)),
    );
  }
};
