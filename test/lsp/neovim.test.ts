import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, TestProject } from "../support/project";

const hasNeovim = process.env.CI === "true" || spawnSync("nvim", ["--version"]).status === 0;

// Waits for the misspelt column, takes its quick fix, and asks for completions, as the keys of a user would.
const SESSION = `
local function at(method, line, character, more)
  local params = { textDocument = vim.lsp.util.make_text_document_params(), position = { line = line, character = character } }
  return select(2, next(vim.lsp.buf_request_sync(0, method, vim.tbl_extend("force", params, more or {}), 40000))).result
end
vim.cmd("edit a.dqrule")
assert(vim.wait(40000, function() return #vim.diagnostic.get(0) > 0 end), "no diagnostic came")
local seen = { message = vim.diagnostic.get(0)[1].message }
local place = { line = 2, character = 13 }
local actions = at("textDocument/codeAction", 2, 13, { range = { start = place, ["end"] = place }, context = { diagnostics = {} } })
vim.lsp.util.apply_workspace_edit(actions[1].edit, "utf-16")
assert(vim.wait(40000, function() return #vim.diagnostic.get(0) == 0 end), "the diagnostic stayed")
seen.line = vim.fn.getline(3)
seen.first = at("textDocument/completion", 2, 12).items[1].label
seen.hover = at("textDocument/hover", 2, 13).contents.value
io.stdout:write(vim.fn.json_encode(seen))
`;

(hasNeovim ? describe : describe.skip)("Neovim", () => {
  it("gets diagnostics, fixes, completion and hover with the set-up that the manual gives", async () => {
    const [, setUp] = /```lua\n([^]*?)```/.exec(readFileSync(join(__dirname, "../../docs/editing.md"), "utf8"))!;
    const folder = await TestProject.onSqlite("CREATE TABLE orders (id integer, amount real)", {
      "a.dqrule": "dataset orders\n  rule r\n    expect: amuont > 0\n",
      "init.lua": setUp.replace(
        '"dqrule", "lsp"',
        () => `${JSON.stringify(process.execPath)}, ${JSON.stringify(CLI)}, "lsp"`,
      ),
      "session.lua": SESSION,
    });
    const homes = Object.fromEntries(
      ["CACHE", "DATA", "STATE"].map((kind) => [`XDG_${kind}_HOME`, folder.path(".home")]),
    );
    const options = { cwd: folder.root, env: { ...process.env, ...homes }, encoding: "utf8" } as const;
    const { stdout, stderr } = spawnSync(
      "nvim",
      ["--headless", "-n", "-u", "init.lua", "-c", "luafile session.lua", "-c", "qa!"],
      options,
    );
    assert.ok(stdout, stderr);
    const { hover, ...seen } = JSON.parse(stdout);
    assert.deepEqual(seen, {
      message: 'orders has no column "amuont". Did you mean amount?',
      line: "    expect: amount > 0",
      first: "id",
    });
    assert.match(hover, /orders\.amount real/i);
  });
});
