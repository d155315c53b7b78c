// 50 rules on 1,000 rows, as whole processes: nearly all of it is start-up.
import type { Workload } from "./peers/contender";
import { dqrule } from "./peers/dqrule";
import { ordersInFile, ordersInPostgres, ordersInSqlite } from "./peers/orders";
import { entries, PEERS, race, SMALL } from "./peers/race";
import { withDatabase } from "./support/hosts";
import { execute, median, rounded, timed } from "./support/measure";

const ROUNDS = 15;
const PEER_ROUNDS = 3;

async function bareNode(): Promise<number> {
  const times: number[] = [];
  while (times.length < ROUNDS) times.push((await timed(() => execute([process.execPath, "-e", ""]))).seconds);
  return median(times);
}

async function compare(workload: Workload): Promise<object> {
  // Soda Core has no SQLite source.
  const peers = workload.place.engine === "sqlite" ? [] : PEERS;
  const seconds = await race(workload, new Map([...entries(ROUNDS, dqrule), ...entries(PEER_ROUNDS, ...peers)]));
  const [ours, node] = [seconds.get(dqrule)!, await bareNode()];
  const theirs = peers.map((peer) => [
    peer.name,
    `${rounded(seconds.get(peer)!)} (${rounded(seconds.get(peer)! / ours)} ×)`,
  ]);
  return {
    dqrule: rounded(ours),
    'node -e ""': rounded(node),
    "times Node": rounded(ours / node),
    ...Object.fromEntries(theirs),
  };
}

void withDatabase("postgres", async (database) => {
  console.log("Seconds, and how many times dqrule's");
  console.table({
    postgres: await compare(await ordersInPostgres(database, SMALL)),
    parquet: await compare(await ordersInFile("parquet", SMALL)),
    csv: await compare(await ordersInFile("csv", SMALL)),
    sqlite: await compare(await ordersInSqlite(SMALL)),
  });
});
