import { UserError } from "../base/errors";
import { counted } from "../base/text/prose";
import { Period } from "../base/time/period";
import { UTC } from "../base/time/zones";
import { SourceCatalog } from "../catalog/source-catalog";
import type { Sources } from "../catalog/sources";
import { matchTables, resolveTable, tableNameOf } from "../compile/names";
import { DIALECTS } from "../dialects";
import type { Project } from "../language/model/types";
import type { Table } from "../language/sql/catalog";
import type { Environment } from "../project/connection";
import { ProjectBuilder } from "../project/project";
import { runRules } from "../run/run-rules";
import { type Draft, emptyDraft, type SuggestTarget, writeDraft } from "./draft";
import { profileTable } from "./profile";
import { propose } from "./proposals";
import { findKey } from "./proposals/keys";
import { findRefusals, NO_REFUSALS } from "./refusals";
import { sift } from "./sift";

const DRAFT_FILE = "(suggested).dqrule";
const FEW_ROWS = 100;
/** The one reader option that is taken up unasked. A choice between two meanings of a value is the user's. */
const PLAIN_REMEDY = /^nullstr=/;

export interface SuggestContext {
  readonly project: Project;
  /** The one that the project was built with. */
  readonly environment: Environment;
  readonly sources: Sources;
  readonly nowMs?: number;
  readonly signal?: AbortSignal;
}

/**
 * The text of a `dataset` block whose rules pass on the target today, under a name that the project does not use.
 * Throws a `UserError` or an `EngineError` when the target cannot be read.
 */
export async function suggestRules(target: SuggestTarget, context: SuggestContext): Promise<string> {
  return writeDraft(await draftFor(target, context, []));
}

/** `remedies` are the reader options that have been added to the target's own. */
async function draftFor(target: SuggestTarget, context: SuggestContext, remedies: readonly string[]): Promise<Draft> {
  const options = "file" in target ? [target.options, ...remedies].filter(Boolean).join(", ") : undefined;
  const empty = emptyDraft({ ...target, options }, context.project);
  const { sources, signal, nowMs = Date.now() } = context;
  const builder = new ProjectBuilder();
  const contents = [...context.project.files].map(([file, { tree }]) => [file, tree.text] as const);
  const build = (draft: Draft): Project =>
    builder.build(new Map([...contents, [DRAFT_FILE, writeDraft(draft)]]), context.environment);

  const project = build(empty);
  const dataset = project.datasetNamed(empty.name)!;
  const [problem] = project.problemsOf(dataset);
  if (problem) throw new UserError("invalid", problem.message);
  const engine = sources.forDataset(project, dataset, Period.at(nowMs, UTC));
  const name = tableNameOf(dataset)!;
  const holding = await new SourceCatalog(engine, false, signal).holding([name]);
  const table = resolveTable(name, holding);
  const dialect = DIALECTS[dataset.dialect!];
  const refusals = "file" in target ? await findRefusals(table, engine, dialect, signal) : NO_REFUSALS;
  const remedy = [...refusals.reasons.values()]
    .flatMap(({ details }) => details.suggestedOptions?.[0] ?? [])
    .find((option) => PLAIN_REMEDY.test(option) && !remedies.includes(option));
  if (remedy) return draftFor(target, context, [...remedies, remedy]);
  const profile = await profileTable(table, engine, dialect, refusals, signal);
  if (profile.rows === 0) throw new UserError("bad-data", `${table.name} has no rows to draft rules from.`);

  const findTable = async (other: string): Promise<Table | undefined> => {
    // A broken file that only shares a column's name is no reason to stop.
    const catalog = await engine.catalog({ name: other }, signal).catch(() => undefined);
    return (
      catalog &&
      (matchTables({ name: other, schema: table.schema }, catalog)[0] ?? matchTables({ name: other }, catalog)[0])
    );
  };
  const key = findKey(profile);
  const rules = await propose(profile, key, { findTable, defaultSchema: holding.defaultSchemas[0] }, nowMs);
  const { results } = await runRules(build({ ...empty, rules }), sources, {
    selection: { paths: [DRAFT_FILE] },
    record: false,
    nowMs,
    signal,
  });
  signal?.throwIfAborted();

  const caution = profile.rows < FEW_ROWS ? " That is few, so some rules may hold only by chance." : "";
  const { kept, notes } = sift(rules, results, empty.name);
  return {
    ...empty,
    key: kept.some(({ use }) => use.startsWith("primary_key")) ? key : [],
    preface: [
      `Drafted from ${counted(profile.rows, "row")}.${caution}`,
      ...(table.notes ?? []),
      ...remedies.map((option) => `Some numbers or dates have a word in their place. Check that ${option} is right.`),
      ...[...refusals.reasons].map(([column, { message }]) => `No rule tests the values of ${column}. ${message}`),
    ],
    rules: kept,
    notes,
  };
}
