import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, installFromDebian, IS_ROOT, launch, run } from "./shared.mjs";

export const STOP_SIGNAL = "SIGKILL";
const PROGRAM = "/usr/sbin/mariadbd";

export function install() {
  if (!existsSync(PROGRAM)) installFromDebian("mariadb-server");
}

export async function start({ folder, password, certificate, key }, record, moreArguments = []) {
  if (!existsSync(PROGRAM)) throw new Error("MariaDB is not installed. Run `servers.mjs install`.");
  const common = ["--no-defaults", `--datadir=${join(folder, "data")}`, ...(IS_ROOT ? ["--user=root"] : [])];
  run("mariadb-install-db", [...common, "--skip-test-db"]);
  const account = join(folder, "account.sql");
  writeFileSync(account, `GRANT ALL ON *.* TO dqrule@'127.0.0.1' IDENTIFIED BY '${password}' WITH GRANT OPTION;\n`, {
    mode: 0o600,
  });
  const port = await freePort();
  const args = [
    ...common,
    "--bind-address=127.0.0.1",
    `--port=${port}`,
    `--socket=${join(folder, "socket")}`,
    `--init-file=${account}`,
    "--skip-name-resolve",
    "--character-set-server=utf8mb4",
    "--innodb-flush-log-at-trx-commit=0",
    // Not UTC, so that a session that forgets to set its zone is caught.
    "--default-time-zone=+09:00",
    `--ssl-cert=${certificate}`,
    `--ssl-key=${key}`,
    ...moreArguments,
  ];
  await launch({ program: PROGRAM, args, folder, ready: "ready for connections", record });
  record({ url: `mysql://dqrule@127.0.0.1:${port}` });
}
