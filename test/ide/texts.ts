import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { KEYS } from "../../server/src/project/keys";
import { BUILT_IN_FILES } from "../../server/src/project/template";
import { BLOCK_KINDS } from "../../server/src/language/syntax/tree";

const EXAMPLES = join(__dirname, "../../examples");

/** The rule files of each example project, by their paths in it. */
export function exampleProjects(): Map<string, Map<string, string>> {
  const folders = readdirSync(EXAMPLES, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return new Map(
    folders.map(({ name }) => {
      const files = readdirSync(join(EXAMPLES, name), { recursive: true, encoding: "utf8" }).filter((file) =>
        /[^/\\]\.dqrule$/.test(file),
      );
      return [
        name,
        new Map(
          files.sort().map((file) => [file.replaceAll("\\", "/"), readFileSync(join(EXAMPLES, name, file), "utf8")]),
        ),
      ];
    }),
  );
}

const SQL_PIECES =
  `SELECT FROM WHERE JOIN ON USING WITH RECURSIVE AS UNION ALL EXCEPT ORDER BY GROUP LATERAL DISTINCT IS NOT VALUES
  WINDOW CASE END orders customers archive o c id amount "col 1" count ( ( ( ) ) ) , , . . * = ; :: -> ' " \` [ ] -- /* */ $$ 1 1.5
  \${tableName} \${column} \${date} \${ \${if( \${each( )} } $[yyyymmdd] $[ $ # é 😀 constructor __proto__`.split(
    /\s+/,
  );
const RULE_PIECES = [
  ...BLOCK_KINDS.flatMap((kind) => [`\n${kind} `, `\n  ${kind} x`]),
  ...KEYS.flatMap(({ name, values = [] }) => [`\n  ${name}: `, `\n    ${name}: `, ...values]),
  ...[
    "\n",
    "\r\n",
    "\r",
    "\n\t",
    "\n      ",
    "\n# c",
    " # c",
    ":",
    "\uFEFF",
    "\u00a0",
    "\u2028",
    "\0",
    "\ud800",
    ".postgres",
  ],
  ...[
    "> 5",
    "> 5%",
    "outside 1..2",
    "1e999",
    "7d",
    "2026-11-27",
    "..",
    "not_null(",
    "in_range(id, ",
    "(a: column, b: list = [1])",
    "${env:A}",
    "!(",
    "{a,",
  ],
  ...SQL_PIECES,
];
const BLOCKS = [
  ...[...exampleProjects().values()].flatMap((files) => [...files.values()]),
  ...BUILT_IN_FILES.values(),
].flatMap((text) => text.split(/\n(?=[a-z])/));

/** Seeded texts: soups of the language's pieces, and real blocks with pieces cut out and spliced in. */
export class Texts {
  constructor(private state: number) {}

  below(bound: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * bound);
  }

  sql(): string {
    return this.soup(SQL_PIECES, 30);
  }

  ruleFile(): string {
    if (this.below(4) === 0) return this.soup(RULE_PIECES, 40);
    if (this.below(4) === 0)
      return `dataset orders\n  rule r\n    ${this.pick(["expect", "failed_rows", "metric", "use"])}: ${this.sql()}`;
    let text = this.pick(BLOCKS).slice(0, 700);
    for (let edits = this.below(4); edits >= 0; edits--) {
      const at = this.below(text.length + 1);
      text = text.slice(0, at) + (this.below(3) === 0 ? "" : this.pick(RULE_PIECES)) + text.slice(at + this.below(6));
    }
    return text;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }

  private soup(pieces: readonly string[], most: number): string {
    return Array.from({ length: this.below(most) }, () => this.pick(pieces) + (this.below(4) === 0 ? "" : " ")).join(
      "",
    );
  }
}
