import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { describeEngines } from "../support/engines";
import { requireServer } from "../support/servers";
import { Relay } from "./relay";
import { dataset, projectOn } from "./rule-support";
import { failure, numbersQuery, opener, rowsOf, urlOf } from "./support";

describeEngines(
  "Trino behind a gateway",
  (database) => {
    const open = opener(database);
    /** Answers in Trino's place when it returns true. */
    let intercept: (incoming: IncomingMessage, outgoing: ServerResponse) => unknown;
    /** The host that Trino is told it has, and so puts in the address of each next page. */
    let advertised: string | undefined;
    let elsewhere: Relay;

    const trinoPort = () => Number(new URL(urlOf(database)).port);
    const gateway = createServer((incoming, outgoing) => {
      if (intercept(incoming, outgoing)) return;
      const headers = { ...incoming.headers, host: advertised ?? incoming.headers.host };
      const options = { host: "127.0.0.1", port: trinoPort(), method: incoming.method, path: incoming.url, headers };
      const onward = request(options, (answer) => answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)));
      incoming.pipe(onward.on("error", () => outgoing.destroy()));
    });
    const openBehind = () => open({ url: urlOf(database, { port: String((gateway.address() as AddressInfo).port) }) });

    before(() => once(gateway.listen(0, "127.0.0.1"), "listening"));
    beforeEach(async () => {
      [intercept, advertised] = [() => false, undefined];
      elsewhere = await new Relay(trinoPort()).start();
    });
    afterEach(() => elsewhere.stop());
    after(() => gateway.close().closeAllConnections());

    it("asks again when the gateway is busy, and gets each row once", async () => {
      const statuses = [429, 502, 503, 504];
      let calls = 0;
      intercept = (_, outgoing) => calls++ % 2 === 0 && outgoing.writeHead(statuses[(calls >> 1) % 4]!).end();
      const rows = await rowsOf(await openBehind(), numbersQuery(database, 300_000));
      assert.deepEqual([rows.length, new Set(rows.flat()).size], [300_000, 300_000]);
      assert.ok(calls >= 8);
    });

    it("outlasts a gateway that stays busy", async () => {
      let calls = 0;
      intercept = (_, outgoing) => calls++ < 11 && outgoing.writeHead(503).end();
      assert.deepEqual(await rowsOf(await openBehind(), "SELECT 1"), [["1"]]);
    });

    it("finds a table when another schema's cannot be listed", async () => {
      await database.createTable("orders", { columns: { id: "integer" }, rows: [] });
      // The test server has no connector whose tables can break, so the gateway fails in the place of one.
      const error = { errorName: "ICEBERG_INVALID_METADATA", errorType: "EXTERNAL" };
      intercept = (incoming, outgoing) =>
        incoming.method === "POST" &&
        text(incoming).then(async (body) => {
          if (body.includes("table_schema <>")) return outgoing.end(JSON.stringify({ id: "broken", error }));
          const headers = Object.entries(incoming.headers).filter(([name]) => name.startsWith("x-trino-"));
          const init = { method: "POST", body, headers: headers as [string, string][] };
          return outgoing.end(await (await fetch(`http://127.0.0.1:${trinoPort()}${incoming.url}`, init)).text());
        });
      const { tables } = await (await openBehind()).catalog({ name: "orders" });
      assert.deepEqual(
        tables.map(({ schema, columns }) => [schema, columns.length]),
        [[database.name, 1]],
      );
    });

    it("can be stopped while it waits as long as the gateway asked", async () => {
      const stop = new AbortController();
      intercept = (_, outgoing) => outgoing.writeHead(429, { "Retry-After": "600" }).end(() => stop.abort());
      await failure(rowsOf(await openBehind(), "SELECT 1", { signal: stop.signal }), "cancelled");
    });

    it("fails when the coordinator has forgotten the query, as after a restart", async () => {
      intercept = ({ url }, outgoing) => url!.includes("/executing/") && outgoing.writeHead(404).end();
      assert.match((await failure(rowsOf(await openBehind(), "SELECT 1"), "source")).message, /no longer knows/);
    });

    it("does not take another page of JSON for the end of the result", async () => {
      intercept = ({ url }, outgoing) => url!.includes("/executing/") && outgoing.end('{"status":"ok"}');
      assert.match((await failure(rowsOf(await openBehind(), "SELECT 1"), "source")).message, /not Trino's/);
    });

    it("does not quote an error page, which can echo the request", async () => {
      intercept = ({ rawHeaders }, outgoing) => outgoing.writeHead(500).end(rawHeaders.join(" "));
      const { message } = await failure(rowsOf(await openBehind(), "SELECT 1"), "source");
      assert.match(message, /^127\.0\.0\.1:\d+ answered HTTP 500 Internal Server Error\.$/);
    });

    it("follows no redirect", async () => {
      const location = `http://127.0.0.1:${elsewhere.port}/v1/statement`;
      intercept = (_, outgoing) => outgoing.writeHead(307, { location }).end();
      assert.match((await failure(rowsOf(await openBehind(), "SELECT 1"), "source")).message, /redirects elsewhere/);
      assert.equal(elsewhere.connections, 0);
    });

    it("takes every page from the url's host, whatever host the answers name", async () => {
      advertised = `127.0.0.1:${elsewhere.port}`;
      assert.deepEqual(await rowsOf(await openBehind(), "SELECT 1"), [["1"]]);
      assert.equal(elsewhere.connections, 0);
    });
  },
  ["trino"],
);

describeEngines(
  "Trino",
  (database) => {
    const open = opener(database);

    it("tells apart the two instants of an hour that the clocks repeat", async () => {
      for (const [table, hour] of Object.entries({ summer: "05", winter: "06" })) {
        await database.admin(`CREATE TABLE ${table} AS
          SELECT 1 AS id, TIMESTAMP '2026-11-01 ${hour}:30:00 UTC' AT TIME ZONE 'America/New_York' AS seen`);
      }
      const rules = dataset("summer\nkey: id", { same: "match: winter" }) + dataset("winter\nkey: id", {});
      assert.equal((await projectOn(database).results(rules))["summer.same"]!.outcome, "fail");
    });

    it("takes a password that is not ASCII", async () => {
      const { tlsUrl, certificate, password } = requireServer("trino");
      const url = `${tlsUrl!.replace("dqrule@", "umlaut@")}?SSLTrustStorePath=${certificate}`;
      const engine = await open({ url, password: `Grüße£${password}` });
      assert.deepEqual(await rowsOf(engine, "SELECT current_user"), [["umlaut"]]);
    });
  },
  ["trino"],
);
