import pLimit from "p-limit";
import { type Engine, EngineError, type NamedValue } from "../../engines/engine";
import { type CatalogOwner, catalogOwnerOf } from "../context";
import { sourceDiagnostic } from "../diagnostics/source";
import type { Connection, Project } from "../../language/model/types";
import type { Column } from "../../language/sql/catalog";
import { cached } from "../../base/text/groups";
import type { Diagnostic } from "../../base/text/location";
import type { Catalogs } from "../../catalog/catalogs";
import { DatasetCheck } from "./dataset";

type Verdict = Promise<readonly Column[] | EngineError>;

const MOST_VERDICTS = 5_000;

/** Has each source's engine judge the rules' SQL, without running it. With no engine, the cached catalog judges names. */
export class Checker {
  private readonly limit = pLimit(4);
  private verdicts = new WeakMap<object, WeakMap<Engine, Map<string, Verdict>>>();
  private epoch = 0;

  constructor(
    readonly catalogs: Catalogs,
    readonly root: string,
  ) {}

  /** A fault inside a template is also given in the template's own file. Once aborted, what it gives is not whole. */
  async checkFile(project: Project, file: string, signal?: AbortSignal): Promise<Diagnostic[]> {
    const datasets = project.files.get(file)?.datasets ?? [];
    const valid = datasets.filter((dataset) => dataset.source && project.problemsOf(dataset).length === 0);
    const found = await Promise.all(
      valid.map(async (dataset) => {
        // A source that is slow to answer must not hold the turn of one that is up.
        const owner = catalogOwnerOf(dataset);
        if (owner && !("rules" in owner)) await this.catalogs.load(project, owner);
        return this.limit(() => new DatasetCheck(this, project, dataset, signal).run());
      }),
    );
    return found.flat();
  }

  /** Why a connection could not be used, the last time that it was tried. */
  faultOf(project: Project, connection: Connection): Diagnostic[] {
    const { fault } = this.catalogs.stateOf(connection);
    if (fault === undefined || connection.problems.length > 0) return [];
    const isUsed = project.datasets.some((dataset) => catalogOwnerOf(dataset) === connection);
    return [{ ...sourceDiagnostic(connection, fault), severity: isUsed ? "error" : "warning" }];
  }

  /** An engine's verdicts stand until its catalog is read again, so an edit costs one statement. */
  judge(engine: Engine, owner: CatalogOwner | undefined, sql: string, settings: readonly NamedValue[]): Verdict {
    if (this.epoch !== this.catalogs.refreshes) this.verdicts = new WeakMap();
    this.epoch = this.catalogs.refreshes;
    const byEngine = cached(this.verdicts, owner ? this.catalogs.stateOf(owner) : engine, () => new WeakMap());
    const known = cached(byEngine, engine, () => new Map());
    if (known.size > MOST_VERDICTS) known.clear();
    const key = JSON.stringify(settings) + sql;
    return cached(known, key, () =>
      engine.describe(sql, { settings, inBackground: true }).catch((error: unknown) => {
        if (!(error instanceof EngineError)) throw error;
        if (error.kind !== "sql" && error.kind !== "refused") known.delete(key);
        return error;
      }),
    );
  }
}
