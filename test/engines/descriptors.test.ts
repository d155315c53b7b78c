import assert from "node:assert/strict";
import { DIALECTS } from "../../server/src/dialects";
import { functionNamed } from "../../server/src/language/sql/functions";

describe("descriptors", () => {
  for (const { name, functions, address } of Object.values(DIALECTS)) {
    it(`${name} names only functions that have help`, () => {
      const unknown = functions.filter((each) => typeof each === "string" && !functionNamed(each, name));
      assert.deepEqual(unknown, []);
    });

    if (address.key !== "url") continue;
    it(`${name} takes the schemes of its own example and form`, () => {
      const schemes = [new URL(address.example).protocol.slice(0, -1), address.tls.plain[0], address.tls.verified[0]];
      for (const scheme of schemes) assert.ok(address.ports[scheme], scheme);
    });
  }
});
