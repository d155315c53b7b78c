import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { basename, dirname, join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { inspect } from "node:util";
import type { EngineErrorCode } from "../../server/src/engines/engine";
import { describeEngines } from "../support/engines";
import { requireServer } from "../support/servers";
import { Relay } from "./relay";
import { failure, opener, rowsOf, SERVERS, until, urlOf } from "./support";

describeEngines(
  "connecting",
  (database) => {
    const open = opener(database);
    const dialect = database.dialect as (typeof SERVERS)[number];
    const [tlsOn, root, noVerify, authorityOnly] = {
      postgres: ["sslmode=require", "sslrootcert", "sslmode=no-verify", "sslmode=verify-ca"],
      mysql: ["ssl=true", "ssl-ca", 'ssl={"rejectUnauthorized":false}', "ssl-mode=VERIFY_CA"],
      trino: ["", "SSLTrustStorePath", "SSLVerification=NONE", "SSLVerification=CA"],
    }[dialect] as [string, string, string, string];
    const trusting = () => `${root}=${requireServer(dialect).certificate}`;

    /** The changes to the spec for a connection over TLS. */
    function secure(search: string, hostname = "localhost") {
      const { url, tlsUrl, password } = requireServer(dialect);
      const { protocol, port } = new URL(tlsUrl ?? url);
      return { url: urlOf(database, { protocol, hostname, port, search }), password };
    }

    async function refusal(changes: { url?: string; password?: string }, code: EngineErrorCode): Promise<string> {
      const error = await failure(rowsOf(await open(changes), "SELECT 1"), code);
      const everything = inspect(error, { depth: null, showHidden: true });
      for (const secret of [changes.password, requireServer(dialect).password]) {
        assert.ok(!secret || !everything.includes(secret), everything);
      }
      assert.doesNotMatch(error.message, /\n/);
      return error.message;
    }

    async function works(changes: object): Promise<void> {
      assert.deepEqual(await rowsOf(await open(changes), "SELECT 1"), [["1"]]);
    }

    it("names a wrong or missing password", async () => {
      const changes = secure(trusting());
      assert.match(
        await refusal({ ...changes, password: "n0t-the-one" }, "password"),
        /refused the password for the user dqrule/,
      );
      assert.match(
        await refusal({ ...changes, password: undefined }, "password"),
        /needs a password for the user dqrule/,
      );
    });

    it("names a port that nothing listens on", async () => {
      const relay = await new Relay(0).start();
      await relay.stop();
      const message = await refusal({ url: urlOf(database, { port: String(relay.port) }) }, "source");
      assert.equal(message, `Cannot connect to 127.0.0.1:${relay.port}: nothing is listening on that port.`);
    });

    for (const [what, reply] of [
      ["another protocol", "SSH-2.0-other\r\n"],
      ["nothing", ""],
    ]) {
      it(`fails on a server that answers ${what}`, async () => {
        const server = createServer((socket) =>
          socket
            .on("error", () => {})
            .resume()
            .end(reply!),
        );
        await once(server.listen(0, "127.0.0.1"), "listening");
        const port = String((server.address() as AddressInfo).port);
        const message = await refusal({ url: urlOf(database, { port }) }, "source").finally(() => server.close());
        assert.match(message, /^Cannot connect to 127\.0\.0\.1:\d+: /);
      });
    }

    it("names a database that does not exist", async () => {
      const engine = await open({ url: urlOf(database, { pathname: "/no_such" }) });
      assert.match((await failure(engine.catalog(), "source")).message, /no_such/);
    });

    it("does not quote a malformed url", async () => {
      const { protocol } = new URL(urlOf(database));
      for (const rest of [
        "u:hunter2#x@127.0.0.1/db",
        "u:1/hunter2@127.0.0.1",
        "127.0.0.1:hunter2",
        "u@127.0.0.1/%hunter2",
      ]) {
        const message = await refusal({ url: `${protocol}//${rest}` }, "source");
        assert.match(message, /url must look like/);
        assert.doesNotMatch(message, /hunter2/);
      }
    });

    it("takes no host from the url's parameters", async () => {
      const elsewhere = await new Relay(Number(new URL(urlOf(database)).port)).start();
      const url = urlOf(database, { search: `host=127.0.0.1&port=${elsewhere.port}` });
      const message = await refusal({ url }, "source").finally(() => elsewhere.stop());
      assert.match(message, /cannot take the parameter host/);
      assert.equal(elsewhere.connections, 0);
    });

    it("verifies the certificate by default", async () => {
      assert.match(await refusal(secure(tlsOn), "source"), new RegExp(`certificate is not trusted.*${root}`));
    });

    it("verifies the host's name by default", async () => {
      assert.match(await refusal(secure(trusting(), "127.0.0.1"), "source"), /certificate is for another host name/);
    });

    it("trusts a named root certificate, relative to the project", async () => {
      const { certificate } = requireServer(dialect);
      const changes = { ...secure(`${root}=${basename(certificate)}`), root: dirname(certificate) };
      const isMariadb = dialect === "mysql" && /MariaDB/.test(String(await database.admin("SELECT version()")));
      const statusSchema = isMariadb ? "information_schema" : "performance_schema";
      const isEncrypted = {
        postgres: "SELECT count(*) FROM pg_stat_ssl WHERE pid = pg_backend_pid() AND ssl",
        mysql: `SELECT count(*) FROM ${statusSchema}.session_status WHERE variable_name = 'ssl_cipher' AND variable_value <> ''`,
        trino: "SELECT 1",
      }[dialect];
      assert.deepEqual(await rowsOf(await open(changes), isEncrypted), [["1"]]);
    });

    it("checks less only when told to", async () => {
      await works(secure(noVerify, "127.0.0.1"));
      await works(secure(`${authorityOnly}&${trusting()}`, "127.0.0.1"));
      assert.match(await refusal(secure(authorityOnly), "source"), /names no root certificate/);
    });

    it("gives advice on a private authority that connects when it is followed", async () => {
      const follow = (advice: string) =>
        advice
          .match(/[\w-]+=[\w-]+(\.pem)?/g)!
          .map((each) => each.replace("ca.pem", requireServer(dialect).certificate));
      const [authority, otherName, noChecks] = follow(await refusal(secure(tlsOn, "127.0.0.1"), "source"));
      await works(secure(`${tlsOn}&${authority}`));
      await works(secure(`${tlsOn}&${authority}&${otherName}`, "127.0.0.1"));
      await works(secure(`${tlsOn}&${noChecks}`, "127.0.0.1"));
      const onName = follow(await refusal(secure(trusting(), "127.0.0.1"), "source"));
      await works(secure(onName.join("&"), "127.0.0.1"));
    });

    if (dialect !== "trino") {
      it("refuses parameters that it could only ignore", async () => {
        const cases = {
          postgres: ["connect_timeout=10s", "channel_binding=required", "sslmode=disable&ssl=true", "sslkey="],
          mysql: ["connectTimeout=soon", "ssl-mode=REQUIRED&ssl=false", "ssl-key="],
        }[dialect];
        for (const search of cases) {
          const file = search.endsWith("=") ? requireServer(dialect).certificate : "";
          assert.match(await refusal(secure(search + file), "source"), /^The connection's url /);
        }
      });
    }

    it("names a certificate file that is missing", async () => {
      assert.match(await refusal(secure(`${root}=no-such.pem`), "source"), /no-such\.pem, which cannot be read/);
      assert.match(await refusal(secure(`${root}=${__filename}x/..`), "source"), /which is not a PEM file/);
    });

    it("names a client certificate that lacks its key", async () => {
      const names = { postgres: ["sslcert", "sslkey"], mysql: ["ssl-cert", "ssl-key"], trino: ["SSLKeyStorePath"] }[
        dialect
      ];
      const search = names.map((name) => `${name}=${requireServer(dialect).certificate}`).join("&");
      assert.match(await refusal(secure(search), "source"), /needs both a client certificate and its own key/);
    });

    it("gives up on a server that stays silent, or lets go of it when stopped", async () => {
      let sockets = 0;
      const server = createServer((socket) => {
        sockets++;
        socket
          .on("error", () => {})
          .on("close", () => sockets--)
          .resume();
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      const port = String((server.address() as AddressInfo).port);
      try {
        const stop = new AbortController();
        const engine = await open({ url: urlOf(database, { port }) });
        server.once("connection", () => stop.abort());
        await failure(rowsOf(engine, "SELECT 1", { signal: stop.signal }), "cancelled");
        const search = { postgres: "connect_timeout=1", mysql: "connectTimeout=1000", trino: "" }[dialect];
        // A Trino gateway may hold a request for long, so there only the TLS handshake has this limit.
        const url = urlOf(database, { port, search, ...(dialect === "trino" && { protocol: "https" }) });
        assert.match(await refusal({ url }, "source"), /: it did not answer\.$/);
        await until("no socket is left open", () => sockets === 0);
      } finally {
        server.close();
      }
    });

    if (dialect === "trino") {
      it("says in plain words that a server wants a client certificate", async () => {
        const { certificate, folder } = requireServer(dialect);
        const [cert, key] = [readFileSync(certificate), readFileSync(join(folder, "server.key"))];
        const gateway = createTlsServer({ cert, key, ca: cert, requestCert: true });
        await once(gateway.listen(0, "127.0.0.1"), "listening");
        const url = `https://dqrule@localhost:${(gateway.address() as AddressInfo).port}?${trusting()}`;
        const message = await refusal({ url }, "source").finally(() => gateway.close());
        // The alert can be lost when the connection is reset first.
        assert.match(message, /: (TLS failed \([\w ]+\)|it closed the connection)\.$/);
      });

      it("sends no password over plain HTTP", async () => {
        assert.match(await refusal({ password: "s3cret-word" }, "source"), /must use https/);
      });
    }

    if (dialect === "postgres") {
      it("ignores the PG variables of the environment", async () => {
        const variables = {
          PGPASSWORD: requireServer(dialect).password,
          PGOPTIONS: "-c no_such=1",
          PGSSLMODE: "require",
          PGREPLICATION: "database",
        };
        const before = { ...process.env };
        Object.assign(process.env, variables);
        try {
          await works({});
          await refusal({ password: undefined }, "password");
        } finally {
          for (const name of Object.keys(variables)) delete process.env[name];
          Object.assign(process.env, before);
        }
      });
    }
  },
  SERVERS,
);
