// One hand-fused query, in the engine's own client.
import { onTrino } from "../../test/support/admin";
import { duckdbProgram } from "../support/hosts";
import { execute } from "../support/measure";
import type { Contender, Place, Workload } from "./contender";
import { aggregateOf, failsWhere } from "./sql";

export function fusedQuery({ place, table, rules }: Workload): string {
  // Where there is count_if, it is much the quicker.
  const count = place.engine === "postgres" || place.engine === "sqlite" ? "count(*) FILTER (WHERE " : "count_if(";
  const columns = rules.map((rule) =>
    rule.kind === "aggregate" ? aggregateOf(rule) : `${count}${failsWhere(rule, place.engine)})`,
  );
  return `SELECT ${columns.join(", ")} FROM ${place.engine === "csv" || place.engine === "parquet" ? `'${place.path}'` : table}`;
}

/** Each gives the one row, with `|` between its cells. */
function clientFor(place: Place, sql: string): () => string | Promise<string> {
  switch (place.engine) {
    case "postgres":
      return () => execute(["psql", "-XAt", "-c", sql, place.url], { env: { PGPASSWORD: place.password } });
    case "sqlite":
      return () => execute(["sqlite3", "-readonly", place.path, sql]);
    case "trino":
      return async () => (await onTrino(place.url, sql))[0]!.join("|");
    default: {
      const program = duckdbProgram();
      return () => execute([program, "-no-init", "-list", "-noheader", "-c", sql]);
    }
  }
}

export const floor: Contender = {
  name: "hand-fused SQL",
  prepare(workload) {
    const query = clientFor(workload.place, fusedQuery(workload));
    return async () => {
      const cells = (await query()).split("|");
      return Object.fromEntries(workload.rules.map(({ name }, index) => [name, Number(cells[index])]));
    };
  },
};
