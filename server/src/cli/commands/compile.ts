import { placeOf } from "../../run/faults";
import type { PlannedQuery } from "../../run/preview";
import { Workspace } from "../../workspace";
import { openPaths, shownPath } from "../open";
import { writeOutput } from "../output";
import { interruption, printable } from "../terminal";

interface Options {
  readonly rule?: string[];
  readonly library?: string[];
  readonly date?: string;
  readonly now?: number;
  readonly env?: string;
  readonly history?: string;
}

export async function main(given: readonly string[], options: Options): Promise<number> {
  const { root, project, paths } = openPaths(given, options.env);
  const workspace = new Workspace({ root });
  const plans = workspace.plan(project, {
    selection: { paths, rules: options.rule, libraries: options.library },
    dates: options.date === undefined ? undefined : [options.date],
    nowMs: options.now,
    historyFolder: options.history,
    signal: interruption(),
  });
  let code = 0;
  try {
    for await (const { dataset, queries, failedRows, faults } of plans) {
      for (const { rule, message, cause } of faults) {
        const { file, line } = placeOf(cause ?? rule.location, project);
        process.stderr.write(printable(`${shownPath(root, file)}:${line}: ${rule.id}: ${message}\n`));
        code = 2;
      }
      const planned = queries.map((query) => section(headingOf(query, dataset.name), query));
      const onDemand = failedRows.map((query) => section([`${query.askers[0]}: ${ON_DEMAND}`], query));
      await writeOutput([...planned, ...onDemand].join(""));
    }
    return code;
  } finally {
    await workspace.close();
  }
}

const ON_DEMAND = "failed rows, read only to show or save them";

function headingOf({ purpose, askers }: PlannedQuery, dataset: string): string[] {
  if (purpose !== "scan") return [`${askers.join(", ")}: ${purpose}`];
  return [`${dataset}: one scan for`, ...askers.map((asker) => `  ${asker}`)];
}

function section(comments: readonly string[], { sql }: PlannedQuery): string {
  return `${comments.map((comment) => `-- ${printable(comment)}\n`).join("")}${sql};\n\n`;
}
