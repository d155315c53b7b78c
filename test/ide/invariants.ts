import assert from "node:assert/strict";
import type { Location, Span } from "../../server/src/base/text/location";
import { DIALECT_NAMES } from "../../server/src/dialects";
import { fixesFor } from "../../server/src/ide/actions/fixes";
import { complete } from "../../server/src/ide/completion";
import type { FileContext } from "../../server/src/ide/context";
import { formatFile } from "../../server/src/ide/format";
import { hover } from "../../server/src/ide/hover";
import { mentionsIn } from "../../server/src/ide/mentions";
import { foldsOf } from "../../server/src/ide/outline";
import { signatureAt } from "../../server/src/ide/signature";
import { searchFor } from "../../server/src/language/sql/scopes/missing";
import { namesIn } from "../../server/src/language/sql/scopes/names";
import { outlineOf } from "../../server/src/language/sql/scopes/read";
import { Resolver } from "../../server/src/language/sql/scopes/resolve";
import { parse } from "../../server/src/language/syntax/parse";
import { allBlocks, type SyntaxTree } from "../../server/src/language/syntax/tree";
import { BUILT_IN_FILES } from "../../server/src/project/template";
import { CATALOG, fixture } from "./fixture";
import { Texts } from "./texts";

function assertInside({ start, end }: Span, length: number, what: string) {
  if (!(Number.isInteger(start) && 0 <= start && start <= end && end <= length))
    assert.fail(`${what} is at ${start}..${end} of ${length}`);
}

/** Asks every feature about a file, and checks that each range lies in its text. */
export async function checkFile(context: FileContext, offset: number) {
  const { project, tree } = context;
  const check = (location: Location, what: string) =>
    assertInside(
      location,
      (project.files.get(location.file)?.tree.text ?? BUILT_IN_FILES.get(location.file)!).length,
      what,
    );
  for (const block of allBlocks(tree.blocks))
    for (const { location } of [block, ...block.settings]) check(location, "a block");
  for (const diagnostic of project.diagnosticsOf(tree.file)) {
    assert.equal(diagnostic.location.file, tree.file);
    const edits = fixesFor(context, diagnostic).flatMap((fix) => fix.edits);
    for (const { location } of [diagnostic, ...(diagnostic.related ?? []), ...edits]) check(location, diagnostic.code);
  }
  for (const { location, target } of mentionsIn(context)) check(location, target.kind);
  const span = (await complete(context, offset))?.span;
  if (span) assertInside(span, tree.text.length, "a completion");
  if (span) assert.ok(span.start <= offset && offset <= span.end, "a completion must replace text at the cursor");
  hover(context, offset);
  signatureAt(context, offset);
  foldsOf(tree);
}

/** What a file says, less its layout. Values that the formatter may respace lose their spaces and case. */
function contentOf({ blocks, comments, text }: SyntaxTree) {
  const loose = (value: string) =>
    value.replace(/('[^']*'|"[^"]*")|\s+|[A-Z]/g, (found, quoted) => quoted ?? found.trim().toLowerCase());
  const isCode = (name: string) =>
    /^(expect|forbid|where|partition|failed_rows|tested_rows|metric|python|description|password|url|file)$/.test(name);
  return {
    comments: comments.map(({ start, end }) => text.slice(start, end).trim()),
    blocks: allBlocks(blocks).map(({ kind, name, signature, settings, children }) => [
      [kind, name?.text, loose(signature.text), children.length],
      settings.map((each) => [each.name, each.suffix, isCode(each.name) ? each.value.text : loose(each.value.text)]),
    ]),
  };
}

export function checkFormatting(tree: SyntaxTree) {
  const formatted = formatFile(tree);
  if (formatted === undefined) return;
  const again = parse(tree.file, formatted);
  assert.deepEqual(contentOf(again), contentOf(tree));
  assert.equal(formatFile(again), formatted);
}

function checkSql(sql: string, texts: Texts) {
  const dialect = texts.pick(DIALECT_NAMES);
  const find = (parts: readonly string[]) => CATALOG.tables.find(({ name }) => name === parts.at(-1));
  const resolver = new Resolver({ find, own: CATALOG.tables[0], ownName: "orders" });
  const outline = outlineOf(sql, dialect, texts.below(2) === 0);
  for (const reference of outline.references)
    for (const span of [reference, ...reference.parts]) assertInside(span, sql.length, "a name");
  for (const { token, meaning } of namesIn(outline, resolver))
    if (meaning.kind === "missing") searchFor(token, meaning, resolver, dialect);
}

/** One input: SQL for an odd seed, and a rule file for an even one. */
export async function fuzz(seed: number) {
  const texts = new Texts(Math.imul(seed, 2654435761) >>> 0);
  const text = (seed % 2 === 1 ? texts.sql() : texts.ruleFile()).replaceAll("$0", "$");
  try {
    if (seed % 2 === 1) return checkSql(text, texts);
    const { context } = text.startsWith("connection") ? fixture("", { "project.dqrule": `$0${text}` }) : fixture(text);
    await checkFile(context, texts.below(context.tree.text.length + 1));
    checkFormatting(context.tree);
  } catch (error) {
    throw new Error(`Seed ${seed}: ${JSON.stringify(text)}\n${(error as Error).stack}`, { cause: error });
  }
}
