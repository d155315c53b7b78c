import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { takeRows, type ServerSpec } from "../../server/src/engines/engine";
import { openEngine } from "../../server/src/engines/open";
import { onMysql, onPostgres } from "../support/admin";
import type { RunningServer } from "../support/servers";

export const PASSWORD = "private-s3cret";

/** A server of one suite's own, for settings that the shared one must not have. It runs from `before` until `after`. */
export function privateServer(type: "postgres" | "mysql", moreArguments: readonly string[] = []) {
  const server = { password: PASSWORD } as RunningServer;
  const scripts = () =>
    Promise.all([
      import("../hosts/servers/shared.mjs"),
      type === "postgres" ? import("../hosts/servers/postgres.mjs") : import("../hosts/servers/mariadb.mjs"),
    ]);
  before(async function () {
    this.timeout(300_000);
    const [{ isRunning, writeCertificate }, { start, STOP_SIGNAL }] = await scripts();
    // A run that is stopped never reaches `after`.
    process.once("exit", () => isRunning(server) && process.kill(server.pid, STOP_SIGNAL));
    server.folder = mkdtempSync(join(tmpdir(), `dqrule-${type}-`));
    chmodSync(server.folder, 0o755);
    await start(
      Object.assign(server, writeCertificate(server.folder)),
      (facts: object) => Object.assign(server, facts),
      moreArguments,
    );
  });
  after(async () => {
    const [{ stopProcess }, { STOP_SIGNAL }] = await scripts();
    await stopProcess(server, STOP_SIGNAL);
    rmSync(server.folder, { recursive: true, force: true });
  });
  const url = () => `${server.url}/${type === "postgres" ? "postgres" : ""}`;
  return {
    server,
    admin: (sql: string) => (type === "postgres" ? onPostgres : onMysql)(url(), PASSWORD, sql),
    /** The first cell of a query's result, over a new connection whose URL has these changes. */
    ask: (sql: string, changes: Partial<URL> = {}, password = PASSWORD) =>
      firstCell({ type, url: Object.assign(new URL(url()), changes).href, password, timeoutMs: 50_000 }, sql),
  };
}

export async function firstCell(spec: ServerSpec, sql: string) {
  const engine = await openEngine(spec);
  try {
    return (await takeRows(engine.query(sql))).rows[0]![0];
  } finally {
    await engine.close();
  }
}
