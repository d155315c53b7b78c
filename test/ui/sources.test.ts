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
    const settings = { "dqrule.trace.server": "verbose" };
    const code = useWorkbench({
      files: { "notes.txt": "" },
      trusted: false,
      settings,
      args: ["--log", "trace"],
      viewport: { width: 1400, height: 900 },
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
      relay = await new Relay(Number(new URL(url()).port)).start();
    });
    after(() => Promise.all([relay?.stop(), database.admin(`DROP ROLE IF EXISTS ${username}`)]));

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

    it("welcomes, and leads to the walkthrough", async () => {
      await code.openContainer("dqrule");
      await code.page.locator(".sidebar").getByText("take the tour").click();
      await code.page.locator(".getting-started-step", { hasText: "Add it to CI" }).waitFor();
      await sidebar.page("A small shop");
      await code.screenshot("sidebar welcome");
      await sidebar.tidy();
    });

    it("connects to nothing until the workspace is trusted", async () => {
      await code.page.locator(".sidebar").getByRole("button", { name: "Add a Connection" }).click();
      await (await fillConnection(password)).getByText("until this workspace is trusted").waitFor();
      assert.equal(relay.connections, 0);
      await sidebar.tidy();
      await code.grantTrust();
      await sidebar.tidy();
    });

    it("tests a connection before it adds it, and keeps the password out of the file", async () => {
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
    });

    it("shows a new table after a refresh", async () => {
      await database.createTable("refunds", { columns: { id: "integer" } });
      await sidebar.titleAction("Sources", "Refresh Sources");
      await sidebar.row("refunds").waitFor();
    });

    it("keeps the stored password from another port, and asks when a rule runs", async () => {
      write(".env.direct", `BANK_PORT=${new URL(url()).port}\n`);
      write(
        "project.dqrule",
        sidebar.read("project.dqrule")!.replace(`:${relay.port}/`, `:\${env:BANK_PORT:-${relay.port}}/`),
      );
      write("rules.dqrule", "dataset payments\n  rule total_is_given\n    use: not_null(total)\n");
      await code.statusItem(/^\s*default$/).click();
      await code.pick("direct");
      await sidebar.row("Enter the password…").waitFor();
      await code.screenshot("sidebar password needed");

      await code.command("dqrule: Run All Rules");
      await code.answer("Password for bank", "wrong");
      await code.answer("The last one was refused", password);
      await code.page.locator('.statusbar-item[aria-label^="dqrule: 1 fail"]').waitFor();
      await sidebar.row("Enter the password…").waitFor({ state: "detached" });
    });

    it("forgets a password, and takes it again in the tree", async () => {
      await code.contextAction(sidebar.row("bank"), "Forget Password");
      await sidebar.row("Enter the password…").click();
      await code.answer("Password for bank", password);
      await sidebar.row("Enter the password…").waitFor({ state: "detached" });
      await sidebar.row("payments").waitFor();
    });

    it("has the password in no file, even with the messages traced", async () => {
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

    it("keeps the environment over a reload, and writes a workflow", async () => {
      await code.reload();
      await code.statusItem(/^\s*direct$/).waitFor();
      await code.command("dqrule: Create a GitHub Workflow");
      await sidebar.saved(".github/workflows/dqrule.yml", /dqrule run --format github/);
    });

    it("copies the example and opens it", async () => {
      await code.command("dqrule: Open the Example");
      await code.page.locator(".quick-input-widget input:visible").fill(`${code.folder}/`);
      await code.quickPickRow("..").waitFor();
      await code.page.getByRole("button", { name: "Copy the Example Here" }).click();
      await code.line("rule amount_is_positive").waitFor();
      await sidebar.only("Sources");
      await sidebar.open("dqrule-shop", "shop");
      await sidebar.row("orders").waitFor();
      await code.screenshot("sidebar two projects");
    });
  },
  ["postgres"],
);
