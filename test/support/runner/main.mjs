// Usage: main.mjs [unit|engines|ui] [FILE.test.ts...] [Mocha's flags]
// It starts on a fresh clone, so the files in this folder that it imports use nothing that is installed.
import { availableParallelism } from "node:os";
import { relative, sep } from "node:path";
import { runJobs } from "./jobs.mjs";
import { jobsFor, PARTS, ROOT, testFiles } from "./parts.mjs";
import { runNode } from "./processes.mjs";

const args = process.argv.slice(2);
const part = PARTS.includes(args[0]) ? args.shift() : undefined;
const isFile = (arg) => arg.endsWith(".test.ts");
const named = args.filter(isFile).map((path) => relative(ROOT, path).replaceAll(sep, "/"));
const jobs = jobsFor(named.length > 0 ? named : testFiles());

const outside = named.length > 0 && part && jobs.find((job) => job.part !== part);
if (outside) quit(`${outside.files[0]} is in test:${outside.part}, not in test:${part}.`);
const unknown = named.find((file) => !testFiles().includes(file));
if (unknown) quit(`There is no test file ${unknown}.`);

const chosen = jobs.filter((job) => !part || job.part === part);
const setup = chosen.every((job) => job.part === "unit")
  ? [[".config/setup.mjs", "--no-build"]]
  : [[".config/setup.mjs"], ["test/hosts/programs.mjs"]];
for (const script of setup) {
  const ending = await runNode(script, { cwd: ROOT });
  if (ending) quit(`${script[0]} ended (${ending}), so no test ran.`);
}

// The jobs share the database servers, which are sized for two.
const lanes = Math.min(availableParallelism(), 2);
process.exitCode = (await runJobs(chosen, { flags: args.filter((arg) => !isFile(arg)), lanes })) ? 0 : 1;

function quit(message) {
  console.error(message);
  process.exit(1);
}
