import assert from "node:assert/strict";
import { describeEngines } from "../support/engines";
import { Relay } from "./relay";
import { dataset, projectOn, resultsIn } from "./rule-support";
import { urlOf } from "./support";

describeEngines(
  "`--jobs`",
  (database) => {
    before(() => database.createTable("t", { columns: { a: "integer" }, rows: [[1]] }));

    it("bounds the connections that many datasets and queries open", async () => {
      const numbers = [...Array(12).keys()];
      const rules = numbers.map((outer) => {
        const bodies = numbers.map((inner) => [
          `r${inner}`,
          `failed_rows: SELECT a, ${outer} FROM t WHERE a > ${inner}`,
        ]);
        return dataset(`d${outer}\ntable: t`, {
          ...Object.fromEntries(bodies),
          bad: "expect: nope > 0",
          good: "expect: a > 0",
        });
      });
      const relay = await new Relay(Number(new URL(urlOf(database)).port)).start();
      const project = projectOn(database, { url: urlOf(database, { port: String(relay.port) }) });
      const run = project.write({ "rules.dqrule": rules.join("") }).start(["run", "--jobs", "2", "--format", "json"]);
      const results = Object.values(resultsIn((await run.ended.finally(() => relay.stop())).stdout));
      const count = (wanted: string) => results.filter(({ outcome }) => outcome === wanted).length;
      assert.deepEqual([count("pass"), count("fail"), count("error")], [144, 12, 12]);
      // Three as a rule, with the catalog's. A job ends at its first rows, so a slow machine can overlap a few more.
      assert.ok(relay.connections <= 10, `${relay.connections} connections were opened`);
    });
  },
  ["postgres", "mysql"],
);
