import assert from "node:assert/strict";
import { ProjectBuilder } from "../../server/src/project/project";
import { allBlocks, type SyntaxTree } from "../../server/src/language/syntax/tree";
import { fixture } from "./fixture";
import { checkFile, fuzz } from "./invariants";
import { exampleProjects } from "./texts";

const { knowledge } = fixture("").context;

describe("typing the examples", () => {
  for (const [example, files] of exampleProjects()) {
    for (const [file, text] of files) {
      const builder = new ProjectBuilder();
      const withText = (typed: string) => {
        const project = builder.build(new Map([...files, [file, typed]]));
        return { project, tree: project.files.get(file)!.tree, knowledge };
      };

      it(`answers at every character of ${example}/${file}`, async () => {
        for (let length = 0; length <= text.length; length++) await checkFile(withText(text.slice(0, length)), length);
        assert.deepEqual(withText(text).project.diagnosticsOf(file), []);
      });

      it(`marks only the broken line in ${example}/${file}`, () => {
        const whole: SyntaxTree = withText(text).tree;
        const blocks = allBlocks(whole.blocks);
        let broken = 0;
        for (const { 0: line, index } of text.matchAll(/\S.*/g)) {
          // A half-typed header leaves its block in doubt, and a line of a value that value.
          const setting = blocks
            .flatMap(({ settings }) => settings)
            .find(({ location }) => location.start <= index && index < location.end);
          const { start, end } = (setting ?? blocks.find(({ location }) => location.start === index))?.location ?? {
            start: index,
            end: index + line.length,
          };
          for (let length = 1; length < line.length; length++) {
            const typed = text.slice(0, index + length) + text.slice(index + line.length);
            const found = withText(typed).project.diagnosticsOf(file);
            const isHeader = !setting && !line.startsWith("#");
            const strays = found.filter(
              ({ location, code }) =>
                !(isHeader && /^unknown-(dataset|template)/.test(code)) &&
                (location.start < start || location.end > end - line.length + length),
            );
            assert.deepEqual(strays, [], line.slice(0, length));
            broken += found.length;
          }
        }
        assert.ok(broken > 0);
      });
    }
  }
});

describe("fuzzing", () => {
  it("finds no exception and no range outside the text", async () => {
    for (let seed = 0; seed < 4_000; seed++) await fuzz(seed);
  });

  it("stays off the stack and ends, on SQL that nests or doubles without bound", async () => {
    const chain = Array.from(
      { length: 3_000 },
      (_, index) => `c${index + 1} AS (SELECT *, * FROM c${index}, c${index})`,
    );
    const hostile = [
      "(SELECT ".repeat(5_000),
      `SELECT 1 FROM ${"(".repeat(5_000)}orders${")".repeat(5_000)}`,
      `SELECT ${"${if(".repeat(2_000)}`,
      `WITH c0 AS (SELECT * FROM orders), ${chain.join(", ")} SELECT id FROM c3000`,
      `SELECT ${"id AS a, ".repeat(5_000)}1 FROM orders ORDER BY ${"a, ".repeat(5_000)}`,
    ];
    for (const sql of hostile) {
      const { context, offset } = fixture(`dataset orders\n  rule r\n    failed_rows: ${sql} $0\n    column: `);
      await checkFile(context, offset);
      await checkFile(context, context.tree.text.length);
    }
  });
});
