import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { LIMITS } from "../../server/src/base/limits";
import { parse } from "../../server/src/language/syntax/parse";
import { misstatedLimits } from "./limit-rows";
import { ProjectBuilder } from "../../server/src/project/project";
import { withKeyLists } from "./grammar";
import { MARKER, reference } from "./reference";

const ROOT = join(__dirname, "../..");
const read = (page: string) => readFileSync(join(ROOT, page), "utf8");
const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

/** An example stands alone, so whatever it names and does not define is supplied from the page's other examples. */
function diagnosticsOf(example: string, others: string[]): string[] {
  const blocksOf = (text: string) =>
    parse("", text).blocks.map(({ kind, name, location }) => ({
      kind,
      name: name?.text,
      text: text.slice(location.start, location.end),
    }));
  const own = blocksOf(example);
  const borrowed = new Map(others.flatMap(blocksOf).map((block) => [`${block.kind} ${block.name}`, block]));
  const support = [...borrowed.values()].filter(
    ({ kind, name }) => ["template", "dataset"].includes(kind) && own.every((block) => block.name !== name),
  );
  const named = [...example.matchAll(/^\s+connection: (\S+)/gm)].map(([, name]) => name);
  const defined = own.filter(({ kind }) => kind === "connection").map(({ name }) => name);
  const missing = [...new Set([...named, ...(defined.length === 0 ? ["db"] : [])])].filter(
    (name) => !defined.includes(name),
  );
  const connections = missing.map(
    (name) => `connection ${name}\n  type: sqlite\n  path: a\n  default: ${name === "db"}\n`,
  );
  const files = new Map([
    ["project.dqrule", [example, ...connections].join("\n")],
    ["support.dqrule", support.map(({ text }) => text).join("\n")],
  ]);
  return new ProjectBuilder()
    .build(files)
    .diagnosticsOf("project.dqrule")
    .map(({ message }) => message);
}

describe("the manual", () => {
  for (const page of PAGES) {
    const text = read(page);
    const examples = [...text.matchAll(/^```dqrule\n([^]*?)^```/gm)].map(([, example]) => example);
    if (examples.length > 0) {
      it(`has only valid examples in ${page}`, () => {
        for (const example of examples) assert.deepEqual(diagnosticsOf(example, examples), [], example);
      });
    }
  }

  it("links only to files and headings that exist", () => {
    const anchorsOf = (path: string) =>
      [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
    const broken = PAGES.flatMap((page) =>
      [
        ...read(page)
          .replace(/```[^]*?```|`[^`\n]*`/g, "")
          .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
      ].flatMap(([link, file, anchor]) => {
        const path = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
        return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor)) ? [] : `${page} ${link}`;
      }),
    );
    assert.deepEqual(broken, []);
  });

  it("lists every page in the README", () => {
    assert.deepEqual(
      PAGES.slice(1).filter((page) => !read("README.md").includes(`(${page})`)),
      [],
    );
  });

  it("has the key table in the language reference (UPDATE=1 rewrites it)", () => {
    const [prose] = read("docs/language.md").split(MARKER);
    if (process.env.UPDATE) writeFileSync(join(ROOT, "docs/language.md"), prose + MARKER + reference());
    assert.equal(read("docs/language.md").split(MARKER)[1], reference());
  });

  it("has the key table in the TextMate grammar (UPDATE=1 rewrites it)", () => {
    const file = "syntaxes/dqrule.tmLanguage.json";
    const grammar = read(file);
    if (process.env.UPDATE) writeFileSync(join(ROOT, file), withKeyLists(grammar));
    assert.equal(read(file), withKeyLists(grammar));
  });

  it("states each limit in its own row", () => {
    assert.deepEqual(misstatedLimits(read("docs/limits.md"), LIMITS), []);
  });
});
