import assert from "node:assert/strict";
import { createConnection } from "mysql2/promise";
import { openEngine } from "../../server/src/engines/open";
import { hasEngine } from "../support/engines";
import { PASSWORD, privateServer } from "./private-server";
import { Relay } from "./relay";
import { failure, rowsOf, until } from "./support";

const IS_ENCRYPTED =
  "SELECT variable_value <> '' FROM information_schema.session_status WHERE variable_name = 'ssl_cipher'";

(hasEngine("mysql") ? describe : describe.skip)("servers that are set up in other ways [mysql]", () => {
  const secure = privateServer("mysql", ["--plugin-load-add=auth_ed25519"]);
  const plain = privateServer("mysql", ["--skip-ssl"]);
  const portOf = ({ server }: typeof plain) => Number(new URL(server.url).port);

  it("takes TLS when it is on offer, and does without when it is not", async () => {
    await secure.admin(`CREATE USER strict IDENTIFIED BY '${PASSWORD}' REQUIRE SSL`);
    for (const search of ["", "ssl-mode=PREFERRED"]) {
      assert.equal(await secure.ask(IS_ENCRYPTED, { search, username: "strict" }), "1");
      assert.equal(await plain.ask(IS_ENCRYPTED, { search }), "0");
    }
    assert.equal(await secure.ask(IS_ENCRYPTED, { search: "ssl-mode=DISABLED" }), "0");
    await failure(plain.ask("SELECT 1", { search: "ssl-mode=NO_VERIFY" }), "source");
  });

  it("logs in with ed25519", async () => {
    for (const [username, password] of Object.entries({
      short: "x",
      long: "Grüße, and more than thirty-two bytes of it",
    })) {
      await secure.admin(`CREATE USER \`${username}\` IDENTIFIED VIA ed25519 USING PASSWORD('${password}')`);
      assert.equal(await secure.ask("SELECT current_user()", { username }, password), `${username}@%`);
      await failure(secure.ask("SELECT 1", { username }, "wrong"), "password");
    }
  });

  it("ends its own query behind a balancer, and not a stranger's with the same number", async () => {
    const connectToPlain = () =>
      createConnection({ host: "127.0.0.1", port: portOf(plain), user: "dqrule", password: PASSWORD });
    const lastId = async ({ admin }: typeof plain) => Number(await admin("SELECT connection_id()"));
    const floor = await lastId(plain);
    await until("the first server's numbers are ahead", async () => (await lastId(secure)) > floor);
    const balancer = await new Relay(portOf(secure), portOf(plain)).start();
    const url = `mysql://dqrule@127.0.0.1:${balancer.port}?ssl-mode=DISABLED`;
    const engine = await openEngine({ type: "mysql", url, password: PASSWORD, timeoutMs: 500_000 });
    const sleepers = () =>
      secure.admin("SELECT id FROM information_schema.processlist WHERE info LIKE 'SELECT sleep%'");
    const stop = new AbortController();
    const stopped = failure(rowsOf(engine, "SELECT sleep(600)", { signal: stop.signal }), "cancelled");
    let stranger = await connectToPlain();
    try {
      await until("the query runs", async () => (await sleepers()).length > 0);
      const id = Number(await sleepers());
      for (; stranger.threadId < id; stranger = await connectToPlain()) await stranger.end();
      assert.equal(stranger.threadId, id);
      stop.abort();
      await stopped;
      await engine.close();
      await stranger.query("SELECT 1");
      await until("the query has ended", async () => (await sleepers()).length === 0);
    } finally {
      stranger.destroy();
      await engine.close();
      await balancer.stop();
    }
  });
});
