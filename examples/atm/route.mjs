// Runs the rules, and sends each kind of finding where it belongs. Usage: node route.mjs [folder for the files]
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exitCodeOf, openProject } from "dqrule";

const out = process.argv[2] ?? join(import.meta.dirname, "out");

function queue(file, rows) {
  mkdirSync(out, { recursive: true });
  writeFileSync(join(out, file), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
}

const ROUTES = {
  // The source is wrong, and only its owner can put it right.
  "customers.joined_after_founding": (rows) => {
    queue("for-the-steward.jsonl", rows);
    return `${rows.length} customers go to the data steward`;
  },
  // The file is right and the load is not, so nothing downstream should run.
  "customers.loaded_whole": (rows) => `load these again: ${[...new Set(rows.map(({ id }) => id))].join(", ")}`,
  // These may be real, so a person looks at them, the surest first.
  "customers.numbers_are_plausible": (rows) => {
    queue(
      "for-review.jsonl",
      rows.map(({ id, outlier_column, confidence }) => ({ id, outlier_column, confidence })),
    );
    return `${rows.length} values wait for review`;
  },
};

const project = await openProject(import.meta.dirname);
try {
  const report = await project.run({ rules: ["customers.*"], record: false });
  for (const { id, outcome, failed, message } of report.results) {
    const rows = [];
    if (failed) for await (const row of project.failedRows(id)) rows.push(row);
    console.log(`${outcome} ${id}: ${failed ? ROUTES[id](rows) : message}`);
  }
  console.log(`score ${report.datasets[0].score}`);
  process.exitCode = exitCodeOf(report);
} finally {
  await project.close();
}
