import { Command, Option } from "commander";
import { mkdirSync } from "node:fs";
import { packVsix, TARGETS, THIS_TARGET } from "./vsix";

void new Command("npm run package --")
  .description("Packs the extension as a .vsix, with one platform's DuckDB.")
  .addOption(new Option("--target <platform>", "the platform to pack for").choices(TARGETS).default(THIS_TARGET))
  .option("--all", "pack one for each platform")
  .option("--out <folder>", "where to write", ".")
  .action(async (options: { target: string; all?: true; out: string }) => {
    mkdirSync(options.out, { recursive: true });
    for (const target of options.all ? TARGETS : [options.target]) await packVsix(target, options.out);
  })
  .parseAsync();
