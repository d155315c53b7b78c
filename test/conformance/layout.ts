import { ProjectBuilder } from "../../server/src/project/project";
import { cached, groupBy } from "../../server/src/base/text/groups";
import type { PortableTable, PortableValue } from "../support/engines";
import type { Case } from "./cases/case";

/** Numbers a case's rows from 0, the good ones first. */
export const ROW_COLUMN = "row_no";

export interface Placed {
  readonly one: Case;
  readonly id: string;
  /**
   * Where a template judges each row by itself, this second rule has just the good rows. With the first one's count,
   * that tells which rows failed, and spares the query that would fetch them.
   */
  readonly goodRowsId: string | undefined;
  readonly table: PortableTable;
}

/** Cases share one wide table, and each rule picks its rows with `where`. That keeps the queries few. */
export function layOut(name: string, cases: readonly Case[]) {
  const wide: Record<string, string> = { case_no: "integer", [ROW_COLUMN]: "integer" };
  const wideNames = new Map<string, string>();
  const records: Record<string, PortableValue>[] = [];
  const tables: Record<string, PortableTable> = { [name]: { columns: wide } };
  const ownTables = new Map<string, string>();

  const placed = cases.map((one, index) => {
    const { columns, alone, good = [], bad = [], timezone = "UTC" } = one;
    const rows = [...good, ...bad].map((row) => [row].flat() as PortableValue[]);
    const table = alone ? cached(ownTables, JSON.stringify([columns, rows]), () => `${name}_${index}`) : name;
    let { use } = one;
    if (alone) tables[table] = { columns, rows };
    else {
      const names = new Map<string, string>();
      for (const [column, type] of Object.entries(columns)) {
        const wideName = cached(wideNames, `${column} ${type}`, () => `${column}_${wideNames.size}`);
        names.set(column, wideName);
        wide[wideName] = type;
      }
      use = use.replace(/'[^']*'|\w+/g, (word) => names.get(word) ?? word);
      for (const [number, row] of rows.entries()) {
        const cells = [...names.values()].map((column, at) => [column, row[at]]);
        records.push({ case_no: index, [ROW_COLUMN]: number, ...Object.fromEntries(cells) });
      }
    }

    const dataset = `${table}_${timezone.replace(/\W/g, "")}`;
    const rule = (suffix: string, ...lines: (string | undefined)[]) =>
      `  ${[`rule ${suffix}`, `use: ${use}`, ...lines].filter(Boolean).join("\n    ")}\n`;
    const where = alone ? undefined : `where: case_no = ${index}`;
    const isCounted = one.bad !== undefined && judgesRowsAlone(use);
    const text = isCounted
      ? rule(`all_${index}`, where, `fail: != ${bad.length}`) +
        rule(`good_${index}`, `${where} AND ${ROW_COLUMN} < ${good.length}`)
      : rule(`all_${index}`, where, one.lines);
    const header = `dataset ${dataset}\n  table: ${table}\n  timezone: ${timezone}\n`;
    const goodRowsId = isCounted ? `${dataset}.good_${index}` : undefined;
    return { one, id: `${dataset}.all_${index}`, goodRowsId, table: tables[table]!, header, text };
  });

  tables[name]!.rows = records.map((record) => Object.keys(wide).map((column) => record[column] ?? null));
  const datasets = [...groupBy(placed, ({ header }) => header)];
  const rules = datasets.map(([header, members]) => header + members.map(({ text }) => text).join("")).join("\n");
  return { tables, rules, placed };
}

function judgesRowsAlone(use: string): boolean {
  const project = new ProjectBuilder().build(new Map([["r.dqrule", `rule r\n  file: r.csv\n  use: ${use}\n`]]));
  return project.datasets[0]!.rules[0]!.measure?.kind === "predicate";
}
