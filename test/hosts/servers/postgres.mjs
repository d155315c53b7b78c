import { chownSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, installFromDebian, IS_ROOT, launch, run } from "./shared.mjs";

/** PostgreSQL's fast shutdown, which does not wait for clients. */
export const STOP_SIGNAL = "SIGINT";
const VERSIONS = "/usr/lib/postgresql";

function programFolder() {
  const versions = existsSync(VERSIONS) ? readdirSync(VERSIONS).sort((a, b) => b - a) : [];
  return versions.map((version) => join(VERSIONS, version, "bin")).find((bin) => existsSync(join(bin, "initdb")));
}

export function install() {
  if (!programFolder()) installFromDebian("postgresql");
}

export async function start({ folder, password, certificate, key }, record, moreArguments = []) {
  const bin = programFolder();
  if (!bin) throw new Error("PostgreSQL is not installed. Run `servers.mjs install`.");
  const [data, passwordFile] = [join(folder, "data"), join(folder, "password")];
  writeFileSync(passwordFile, password, { mode: 0o600 });
  // PostgreSQL will not run as root.
  const idOf = (flag) => Number(run("id", [flag, "postgres"]));
  const options = IS_ROOT ? { uid: idOf("-u"), gid: idOf("-g"), cwd: folder } : {};
  if (IS_ROOT) for (const path of [folder, passwordFile, key]) chownSync(path, options.uid, options.gid);

  const flags = "--username=dqrule --auth=scram-sha-256 --encoding=UTF8 --locale=C.UTF-8 --no-sync".split(" ");
  run(join(bin, "initdb"), [...flags, `--pgdata=${data}`, `--pwfile=${passwordFile}`], options);
  const port = await freePort();
  const settings = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    max_connections: 200,
    fsync: "off",
    // Not UTC, so that a session that forgets to set its zone is caught.
    timezone: "Asia/Tokyo",
    ssl: "on",
    ssl_cert_file: certificate,
    ssl_key_file: key,
  };
  const args = ["-D", data, ...Object.entries(settings).flatMap(([name, value]) => ["-c", `${name}=${value}`])];
  args.push(...moreArguments);
  await launch({ program: join(bin, "postgres"), args, folder, ready: "ready to accept connections", record, options });
  record({ url: `postgres://dqrule@127.0.0.1:${port}` });
}
