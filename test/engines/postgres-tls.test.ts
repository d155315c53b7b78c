import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasEngine } from "../support/engines";
import { PASSWORD, privateServer } from "./private-server";
import { failure, until } from "./support";

const IS_ENCRYPTED = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
const suite = hasEngine("postgres") ? describe : describe.skip;

suite("a server with rules on TLS [postgres]", () => {
  const { server, admin, ask } = privateServer("postgres");
  const RULES = {
    secure: "hostssl all secure 127.0.0.1/32 scram-sha-256",
    plain: "hostnossl all plain 127.0.0.1/32 scram-sha-256",
    unbound: "host all unbound 127.0.0.1/32 password",
    trusted: "host all trusted 127.0.0.1/32 trust",
  };

  before(async () => {
    for (const user of Object.keys(RULES)) await admin(`CREATE USER ${user} PASSWORD '${PASSWORD}'`);
    const lines = [...Object.values(RULES), "host all dqrule 127.0.0.1/32 scram-sha-256"];
    writeFileSync(join(server.folder, "data/pg_hba.conf"), lines.join("\n"));
    const loadedAt = async () => String(await admin("SELECT pg_conf_load_time()"));
    const first = await loadedAt();
    await admin("SELECT pg_reload_conf()");
    await until("the rules are loaded", async () => (await loadedAt()) !== first);
  });

  for (const search of ["", "sslmode=prefer", "sslmode=allow"]) {
    it(`connects as psql does with ${search || "no sslmode"}`, async () => {
      assert.equal(await ask(IS_ENCRYPTED, { search, username: "secure" }), "true");
      assert.equal(await ask(IS_ENCRYPTED, { search, username: "plain" }), "false");
      assert.equal(await ask(IS_ENCRYPTED, { search }), String(search !== "sslmode=allow"));
      await failure(ask("SELECT 1", { search, username: "secure" }, "wrong"), "password");
    });
  }

  it("never falls back to plain text when the url asks for TLS", async () => {
    for (const search of ["sslmode=no-verify", `sslmode=prefer&sslrootcert=${server.certificate}`]) {
      const { message } = await failure(
        ask("SELECT 1", { search, username: "plain", hostname: "localhost" }),
        "source",
      );
      assert.match(message, /pg_hba/);
    }
  });

  it("trusts the machine's own authorities with sslrootcert=system", async () => {
    const system = { search: "sslrootcert=system", hostname: "localhost" };
    assert.match((await failure(ask("SELECT 1", system), "source")).message, /not trusted/);
    const { SSL_CERT_FILE } = process.env;
    process.env.SSL_CERT_FILE = server.certificate;
    try {
      assert.equal(await ask(IS_ENCRYPTED, system), "true");
      const byAddress = await failure(ask("SELECT 1", { search: system.search }), "source");
      assert.match(byAddress.message, /another host name/);
    } finally {
      delete process.env.SSL_CERT_FILE;
      Object.assign(process.env, SSL_CERT_FILE && { SSL_CERT_FILE });
    }
  });

  it("logs in with channel_binding=require only when the login is bound", async () => {
    const search = "channel_binding=require";
    assert.equal(await ask(IS_ENCRYPTED, { search }), "true");
    for (const changes of [{ username: "unbound" }, { username: "trusted" }, { search: `${search}&sslmode=disable` }]) {
      assert.match((await failure(ask("SELECT 1", { search, ...changes }), "source")).message, /channel_binding/);
    }
  });
});

suite("a server with no TLS [postgres]", () => {
  const { ask } = privateServer("postgres", ["-c", "ssl=off"]);

  it("is reached unless the url needs TLS", async () => {
    for (const search of ["", "sslmode=prefer", "sslmode=allow"])
      assert.equal(await ask(IS_ENCRYPTED, { search }), "false");
    for (const search of ["sslmode=require", "channel_binding=require"]) {
      assert.match((await failure(ask("SELECT 1", { search }), "source")).message, /does not support SSL/);
    }
  });
});
