import assert from "node:assert/strict";
import * as lsp from "vscode-languageserver-protocol";
import { LinkChoicesRequest, ShowSqlRequest } from "../../server/src/protocol/editing";
import { describeEngines } from "../support/engines";
import { Editor, until } from "./editor";

const rule = (line: string) => `dataset orders\n  rule r\n    ${line}\n`;

describeEngines(
  "a session of editing",
  (database) => {
    let editor: Editor;
    before(async () => {
      await database.createTable("orders", { columns: { id: "integer", amount: "decimal(9,2)", order: "integer" } });
      await database.createTable("customers", { columns: { id: "integer", email: "text" } });
    });
    afterEach(() => editor.close());
    const start = async (trusted = true) =>
      (editor = await Editor.start({ "project.dqrule": database.connection(), "a.dqrule": "" }, { trusted }));
    const at = (line: string) => editor.type("a.dqrule", rule(line));

    it("completes, marks, fixes, explains and shows a rule's SQL", async () => {
      const { connection } = await start();
      const place = await at("expect: $0");
      const item = await until(async () => {
        const list = (await connection.sendRequest(lsp.CompletionRequest.type, place)) as lsp.CompletionList;
        return list.items.find(({ label }) => label === "order");
      });
      assert.equal(item.textEdit?.newText, database.quote("order"));

      const wrong = `expect: ${item.textEdit.newText} < amuont`;
      const { textDocument } = await at(wrong);
      const [{ range, code }] = await editor.diagnostics("a.dqrule", (found) => found[0]?.message.includes("amuont"));
      assert.equal(code, "unknown-column");
      const asked = { textDocument, range, context: { diagnostics: [] } };
      const [fix] = (await connection.sendRequest(lsp.CodeActionRequest.type, asked)) as lsp.CodeAction[];
      const right = wrong.replace("amuont", "amount");
      assert.equal(editor.edited("a.dqrule", fix.edit!.changes![textDocument.uri]), rule(right));

      const onColumn = await at(`${right}$0`);
      await editor.diagnostics("a.dqrule", (found) => found.length === 0);
      const hover = await connection.sendRequest(lsp.HoverRequest.type, onColumn);
      assert.match((hover!.contents as lsp.MarkupContent).value, /orders\.amount (decimal|numeric)/);
      const links = await connection.sendRequest(LinkChoicesRequest, { ...onColumn, search: "" });
      assert.ok(links!.some(({ label, isSuggested }) => label === "orders.amount" && isSuggested));
      const { sql } = (await connection.sendRequest(ShowSqlRequest, onColumn))!;
      // What is shown must run as it stands.
      await database.admin(sql.slice(0, sql.indexOf(";")));
    });

    it("names trust as the reason that tables are not known", async () => {
      const { connection } = await start(false);
      const place = await at("expect: $0id > 0");
      await assert.rejects(
        connection.sendRequest(LinkChoicesRequest, { ...place, search: "" }),
        /workspace is trusted/,
      );
      await assert.rejects(connection.sendRequest(ShowSqlRequest, place), /workspace is trusted/);
    });
  },
  ["postgres", "mysql", "trino"],
);
