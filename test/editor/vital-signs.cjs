/* eslint-disable @typescript-eslint/no-require-imports -- Node preloads this with require. */
// Preloaded into the language server. On SIGUSR2 it writes the bytes that are in use to the file VITAL_SIGNS.
const { renameSync, writeFileSync } = require("node:fs");
const { setFlagsFromString } = require("node:v8");
const { runInNewContext } = require("node:vm");

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");
const path = process.env.VITAL_SIGNS;

process.on("SIGUSR2", () => {
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  writeFileSync(`${path}.draft`, String(heapUsed + external));
  renameSync(`${path}.draft`, path);
});
