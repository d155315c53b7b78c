import assert from "node:assert/strict";
import { warningError } from "../../server/src/engines/mysql/warnings";

describe("MySQL's warnings", () => {
  it("vouch for a result only when the server would have kept one", () => {
    assert.equal(warningError([], 64, "SELECT 1"), undefined);
    assert.match(String(warningError([], 0, "SELECT 1")?.message), /max_error_count is 0/);
  });
});
