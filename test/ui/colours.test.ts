import assert from "node:assert/strict";
import { eventually, useWorkbench } from "./workbench";

const RULES = `# Orders, checked by day.
dataset orders
  file: drops/$[yyyymmdd].csv
  date: yesterday # whole days only

  rule half_typed
    expect: status = 'paid
  rule customer_exists
    description: Don't lose (a customer.
    failed_rows:
      SELECT o.* FROM \${tableName} o -- all of them
      WHERE o.day = '$[yyyy-mm-dd-1]'
    warn: outside 1..2%
  rule known_country
    use: accepted_values(country, ['DE', 'FR'])

  probe summary
    python:
      def process(dataset, partition_id):
          return {'rows': 1}  # one
`;

describe("colours in the packaged extension", () => {
  const code = useWorkbench({ files: { "orders.dqrule": RULES } });

  it("colours SQL and Python with VS Code's own grammars, even after an unclosed string", async () => {
    await code.openFile("orders.dqrule");
    const colourOf = (line: string, word: string) =>
      code.line(line).locator("span > span", { hasText: word }).first().getAttribute("class");
    await eventually(async () => {
      assert.notEqual(await colourOf("SELECT o.*", "SELECT"), await colourOf("SELECT o.*", "*"));
      assert.notEqual(await colourOf("def process", "def"), await colourOf("def process", "process"));
      assert.equal(await colourOf("rule customer_exists", "rule"), await colourOf("rule half_typed", "rule"));
      return true;
    });
    await code.screenshot("colours");
  });
});
