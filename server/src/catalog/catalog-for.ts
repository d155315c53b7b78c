import { matchTables, refOf, tableArgumentsOf, tableNameOf } from "../compile/names";
import type { Engine } from "../engines/engine";
import { catalogOwnerOf } from "../ide/context";
import { fileDatasetNamed, holdsFiles } from "../language/model/file-datasets";
import type { Dataset, Project, Rule } from "../language/model/types";
import type { Catalog, Table } from "../language/sql/catalog";
import { sameName } from "../language/sql/scopes/resolve";
import { flatTokens } from "../language/sql/scopes/token-list";
import { unquote } from "../language/sql/tokens";
import type { Catalogs } from "./catalogs";

export interface DatasetAccess {
  /** Undefined when nothing is known of the source. */
  readonly catalog: Catalog | undefined;
  /** Undefined when the source is down, or may not be contacted. */
  readonly engine: Engine | undefined;
}

/** A catalog with every table that these rules of a dataset need. */
export async function catalogFor(
  catalogs: Catalogs,
  project: Project,
  dataset: Dataset,
  rules: readonly Rule[],
): Promise<DatasetAccess> {
  const names = [tableNameOf(dataset) ?? [], ...rules.map(tableArgumentsOf)].flat().map(refOf);
  const { source } = dataset;
  if (source?.kind !== "table")
    return filesFor(
      catalogs,
      project,
      dataset,
      names.map(({ name }) => name),
    );
  const { catalog, isLive } = await catalogs.load(project, source.connection);
  const engine = isLive ? catalogs.engineOf(project, source.connection) : undefined;
  const missing = catalog
    ? names.filter((name) => name.catalog !== undefined || matchTables(name, catalog).length === 0)
    : [];
  if (!catalog || missing.length === 0) return { catalog, engine };
  // The list leaves out other catalogs and the engine's own schemas, and a table may be newer than it.
  if (!engine) return { catalog: missing.some((name) => name.catalog !== undefined) ? undefined : catalog, engine };
  const more = await Promise.all(
    missing.map((name) =>
      engine.catalog(name).then(
        ({ tables }) => tables,
        () => [],
      ),
    ),
  );
  const added = new Map(more.flat().map((table) => [`${table.schema}.${table.name}`, table]));
  if (added.size === 0) return { catalog, engine };
  const others = catalog.tables.filter((table) => !added.has(`${table.schema}.${table.name}`));
  return { catalog: { ...catalog, tables: [...added.values(), ...others] }, engine };
}

/** Reads the dataset's own file, and those of the datasets that its text or its templates name. */
async function filesFor(
  catalogs: Catalogs,
  project: Project,
  dataset: Dataset,
  given: readonly string[],
): Promise<DatasetAccess> {
  const templates = new Set(dataset.rules.flatMap(({ uses }) => uses.map(({ template }) => template)));
  const words = [dataset, ...templates].flatMap(({ block: { location } }) => {
    const text = project.files.get(location.file)?.tree.text.slice(location.start, location.end) ?? "";
    return flatTokens(text, "duckdb").map(unquote);
  });
  const named = [...new Set([...given, ...words].flatMap((name) => fileDatasetNamed(project, name) ?? []))];
  const owners = named.filter((each) => catalogOwnerOf(each) === each && each.problems.length === 0);
  const states = await Promise.all(owners.map((owner) => catalogs.load(project, owner)));
  const own = states[owners.indexOf(dataset)];
  const isKnown = given.every(
    (name) => !owners.some((owner, at) => sameName(owner.name, name) && !states[at]!.catalog),
  );
  // The nearest name to a misspelt one is among them all, and no file need be read to find it.
  const isMisspelt = given.some((name) => !fileDatasetNamed(project, name));
  const unread = (isMisspelt ? project.datasets : [])
    .filter((each) => holdsFiles(each) && !named.includes(each))
    .map(({ name }): Table => ({ name, isView: false, columns: [], primaryKey: [], foreignKeys: [] }));
  const tables = [...states.flatMap(({ catalog }) => catalog?.tables ?? []), ...unread];
  return {
    catalog: isKnown ? { defaultSchemas: [], tables } : undefined,
    engine: own?.isLive === false ? undefined : catalogs.engineOf(project, dataset),
  };
}
