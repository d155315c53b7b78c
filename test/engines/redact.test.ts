import assert from "node:assert/strict";
import { redact } from "../../server/src/engines/redact";

const SQL = "SELECT CAST(email AS integer) FROM orders";

describe("taking cells out of an engine's message", () => {
  const CASES = [
    ["Could not convert string 'a@example.com' to INT32", "Could not convert string '…' to INT32"],
    ['invalid input syntax for type integer: "O"B said "no""', 'invalid input syntax for type integer: "…"'],
    ["Cannot cast 'it's the\nlast day' to INT", "Cannot cast '…' to INT"],
    ["Value cannot be cast to date: 1984-02-30 Smith", "Value cannot be cast to date: …"],
    ["Out of range for integer: 4111111111111111", "Out of range for integer: …"],
    ["Cannot cast 'cut short", "Cannot cast '…"],
    ["Invalid value 東京 🔑", "Invalid value …"],
  ];
  for (const [withCells, message] of CASES) {
    it(`hides the cell in ${JSON.stringify(withCells)}`, () => {
      assert.deepEqual(redact(withCells!, SQL), { message, withCells });
    });
  }

  it("keeps a message that has only the usual words and the query's names", () => {
    for (const message of ["division by zero", 'column "email" of relation "orders" does not exist']) {
      assert.deepEqual(redact(message, SQL), { message });
    }
  });
});
