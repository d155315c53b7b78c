import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Relay } from "../engines/relay";
import { describeEngines } from "../support/engines";
import { SidebarDriver } from "./sidebar";
import { eventually, useWorkbench } from "./workbench";

describeEngines(
  "from an empty folder to a server, in the packaged extension",
  (database) => {
    const code = useWorkbench({
      files: { "notes.txt": "" },
      trusted: false,
      settings: { "dqrule.trace.server": "verbose" },
      args: ["--log", "trace"],
    });
    const sidebar = new SidebarDriver(code);
    // An account of its own, so that its password can be in a file only by a leak.
    const [username, password] = [`${database.name}_reader`, randomUUID()];
    const url = () => Object.assign(new URL((database.spec as { url: string }).url), { username }).href;
    const write = (file: string, text: string) => writeFileSync(join(code.folder, file), text);
    let relay: Relay;

    before(async () => {
      await database.createTable("payments", {
        columns: { id: "integer", total: "decimal(10,2)" },
        rows: [
          [1, "9.50"],
          [2, null],
        ],
      });
      await database.admin(`CREATE ROLE ${username} LOGIN PASSWORD '${password}' IN ROLE pg_read_all_data`);
    });
    after(() => database.admin(`DROP ROLE IF EXISTS ${username}`));
    // A password is stored by port, so each test starts with none.
    beforeEach(async () => (relay = await new Relay(Number(new URL(url()).port)).start()));
    afterEach(() => relay.stop());

    async function fillConnection(typed: string) {
      const { hostname } = new URL(url());
      const values = {
        Host: hostname,
        Port: String(relay.port),
        Database: database.name,
        User: username,
        Password: typed,
        Name: "bank",
      };
      const form = await sidebar.fill("Add a connection", values);
      await form.getByRole("button", { name: "Add Connection" }).click();
      return form;
    }

    it("connects only once trusted, tests a connection first, and keeps its password across a restart", async () => {
      await code.openContainer("dqrule");
      await code.page.locator(".sidebar").getByRole("button", { name: "Add a Connection" }).click();
      await (await fillConnection(password)).getByText("until this workspace is trusted").waitFor();
      assert.equal(relay.connections, 0);
      await code.closeTab("Add a connection");
      await code.grantTrust();

      await code.command("dqrule: Add Connection");
      await (await fillConnection("wrong")).getByText("refused the password").waitFor();
      await code.screenshot("sidebar connection form");
      await fillConnection(password);
      await sidebar.saved(
        "project.dqrule",
        `connection bank\n  type: postgres\n  url: ${Object.assign(new URL(url()), { port: relay.port })}\n`,
      );
      await sidebar.only("Sources");
      await sidebar.open("bank", "payments");
      await sidebar.row("total").getByText("numeric(10,2)").waitFor();

      // A reload ends the extension host and the language server. No cached catalog has this table.
      await code.reload();
      await database.createTable("refunds", { columns: { id: "integer" } });
      await sidebar.only("Sources");
      await sidebar.open("bank");
      await sidebar.titleAction("Sources", "Refresh Sources");
      await sidebar.row("refunds").waitFor();
      assert.equal(await sidebar.row("Enter the password…").count(), 0);

      const texts = () =>
        [code.host.home, code.folder]
          .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
          .flatMap((entry) =>
            entry.isFile() ? { name: entry.name, text: readFileSync(join(entry.parentPath, entry.name), "utf8") } : [],
          );
      await eventually(() => texts().some(({ text }) => /Result: \{\s*"password": "…"/.test(text)));
      assert.deepEqual(
        texts().flatMap(({ name, text }) => (text.includes(password) ? name : [])),
        [],
      );
    });

    it("asks for a password for each port, forgets one, and keeps the environment over a reload", async () => {
      const address = Object.assign(new URL(url()), { port: relay.port }).href;
      const varying = address.replace(`:${relay.port}/`, `:\${env:BANK_PORT:-${relay.port}}/`);
      write(".env.direct", `BANK_PORT=${new URL(url()).port}\n`);
      write("project.dqrule", `connection bank\n  type: postgres\n  url: ${varying}\n`);
      write("rules.dqrule", "dataset payments\n  rule total_is_given\n    use: not_null(total)\n");
      await sidebar.only("Sources");
      await sidebar.open("bank");
      await sidebar.row(/until this workspace is trusted/).waitFor();
      await code.grantTrust();
      await sidebar.row("Enter the password…").click();
      await code.answer("Password for bank", password);
      await sidebar.row("payments").waitFor();

      await code.statusItem(/^\s*default$/).click();
      await code.pick("direct");
      await sidebar.row("Enter the password…").waitFor();
      await code.screenshot("sidebar password needed");
      await code.command("dqrule: Run All Rules");
      await code.answer("Password for bank", "wrong");
      await code.answer("The last one was refused", password);
      await code.page.locator('.statusbar-item[aria-label^="dqrule: 1 fail"]').waitFor();
      await sidebar.row("payments").waitFor();
      await sidebar.row("Enter the password…").waitFor({ state: "detached" });

      await code.contextAction(sidebar.row("bank"), "Forget Password");
      await sidebar.row("Enter the password…").waitFor();
      await code.reload();
      await code.statusItem(/^\s*direct$/).waitFor();
    });
  },
  ["postgres"],
);
