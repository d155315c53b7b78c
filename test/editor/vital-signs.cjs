/* eslint-disable @typescript-eslint/no-require-imports -- Node preloads this with require. */
// Preloaded into the language server and the engines that it forks. On SIGUSR2 each writes the bytes that are in use
// to a file, named by its process id, in the folder VITAL_SIGNS.
const childProcess = require("node:child_process");
const { renameSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { setFlagsFromString } = require("node:v8");
const { runInNewContext } = require("node:vm");

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");
const path = join(process.env.VITAL_SIGNS, String(process.pid));

// The server keeps its own flags and NODE_OPTIONS from its engines.
const { fork } = childProcess;
childProcess.fork = (program, options) => fork(program, { ...options, execArgv: ["--require", __filename] });

process.on("SIGUSR2", () => {
  // Buffers that one collection finds dead are counted until the next.
  collectGarbage();
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  writeFileSync(`${path}.draft`, String(heapUsed + external));
  renameSync(`${path}.draft`, path);
});
