// The script that VS Code calls. The folder that it is bundled into holds the suites, and receives the results.
import Mocha from "mocha";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export async function run(): Promise<void> {
  const files: string[] = JSON.parse(readFileSync(join(__dirname, "suites.json"), "utf8"));
  const mocha = new Mocha({ timeout: 120_000, reporter: Mocha.reporters.Base });
  for (const file of files) mocha.addFile(file);
  const passed: string[] = [];
  const failed: Record<string, string> = {};
  await new Promise((resolve) =>
    mocha
      .run(resolve)
      .on("pass", (test) => passed.push(test.fullTitle()))
      .on("fail", (test, error) => (failed[test.fullTitle()] = error.stack ?? String(error))),
  );
  writeFileSync(join(__dirname, "results.json"), JSON.stringify({ passed, failed }));
}
