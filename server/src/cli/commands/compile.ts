import { kindOf } from "../../measures";
import { planScans, type ScanRequest } from "../../plan/scans";
import { faultOf, placeOf } from "../../run/faults";
import { DatasetReader } from "../../run/reader";
import { select, type Selected } from "../../run/selection";
import { Session } from "../../run/session";
import { Sources } from "../../catalog/sources";
import { UserError } from "../../base/text/location";
import type { DataDate } from "../../base/time/dates";
import { openPaths, shownPath } from "../open";
import { writeOutput } from "../output";
import { interruption, printable } from "../terminal";

interface Options {
  readonly rule?: string[];
  readonly library?: string[];
  readonly date?: DataDate;
  readonly now?: number;
  readonly env?: string;
}

export async function main(given: readonly string[], options: Options): Promise<number> {
  const { root, project, paths } = openPaths(given, options.env);
  const selected = select(project, { paths, rules: options.rule, libraries: options.library });
  if (selected.length === 0) throw new UserError("The selection matches no rule.");
  const sources = new Sources({ root });
  const dates = options.date === undefined ? undefined : [options.date];
  const session = new Session(project, sources, { dates, nowMs: options.now, signal: interruption() });
  try {
    let isWhole = true;
    for (const one of selected) isWhole = (await printDataset(session, one)) && isWhole;
    return isWhole ? 0 : 2;
  } finally {
    await sources.close();
  }
}

/** Prints the shared scans, and then each rule's own queries. False when a rule could not be compiled. */
async function printDataset(session: Session, { dataset, rules }: Selected): Promise<boolean> {
  const active = rules.filter((rule) => rule.active);
  const reader = new DatasetReader(session, dataset, active);
  const owners = new Map<ScanRequest, string>();
  const queries: string[] = [];
  let isWhole = true;
  for (const rule of active) {
    try {
      const { rows } = await reader.reading((await reader.dates())[0]!, rule);
      for (const statement of kindOf(rule.measure!).statements(rule.measure!, rows, rule)) {
        if ("scan" in statement) owners.set(statement.scan, rule.id);
        else queries.push(section([`${rule.id}: ${statement.purpose}`], statement.query.text));
      }
    } catch (error) {
      const { message, cause } = faultOf(error, false, rule);
      const { file, line } = placeOf(cause ?? rule.location, session.project);
      process.stderr.write(printable(`${shownPath(session.sources.root, file)}:${line}: ${rule.id}: ${message}\n`));
      isWhole = false;
    }
  }
  const scans = planScans([...owners.keys()]).map(({ sql, places }) => {
    const ids = new Set([...places.keys()].map((request) => `  ${owners.get(request)}`));
    return section([`${dataset.name}: one scan for`, ...ids], sql.text);
  });
  await writeOutput([...scans, ...queries].join(""));
  return isWhole;
}

function section(comments: readonly string[], sql: string): string {
  return `${comments.map((comment) => `-- ${printable(comment)}\n`).join("")}${sql};\n\n`;
}
