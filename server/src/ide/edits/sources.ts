import { UserError } from "../../base/errors";
import { groupBy } from "../../base/text/groups";
import type { Dataset, Project } from "../../language/model/types";
import type { Table, TableRef } from "../../language/sql/catalog";
import { blockName, freeName } from "../../language/syntax/names";
import type { BlockDraft, SettingDraft } from "../../language/syntax/write";
import { namePartsIn } from "../calls";
import type { CatalogOwner, Knowledge } from "../context";
import { Schema } from "../schema";
import { freeFile } from "./paths";

/** The name of the source that the datasets of files and folders make up. No connection can have it. */
export const FILES = "";

export function fileDatasets(project: Project): Dataset[] {
  const readsFiles = ({ source, standalone }: Dataset): boolean =>
    !standalone && (source?.kind === "file" || source?.kind === "folder");
  return project.datasets.filter((dataset) => readsFiles(dataset) && project.datasetNamed(dataset.name) === dataset);
}

/** The default connection comes first. */
export function sourceNames(project: Project): string[] {
  const connections = new Set([project.defaultConnection?.name ?? [], ...project.connections.keys()].flat());
  return [...connections, ...(fileDatasets(project).length > 0 ? [FILES] : [])];
}

/** One source's tables, and where in the project the rules about them go. */
export class Source {
  readonly schema: Schema;
  private byTable: Map<Table | undefined, Dataset[]> | undefined;

  constructor(
    private readonly project: Project,
    private readonly knowledge: Pick<Knowledge, "catalogOf">,
    readonly name: string,
  ) {
    const connection = project.connections.get(name);
    if (name !== FILES && !connection) throw new UserError("not-found", `The connection ${name} is no longer there.`);
    this.schema = new Schema(project, knowledge, connection);
  }

  get label(): string {
    return this.name || "Files";
  }

  get owners(): CatalogOwner[] {
    return this.schema.connection ? [this.schema.connection] : fileDatasets(this.project);
  }

  /** A file is not read to list it. */
  get tables(): readonly TableRef[] {
    return this.schema.connection ? this.schema.tables : fileDatasets(this.project).map(({ name }) => ({ name }));
  }

  /** Tables go by their names as a setting spells them. */
  find(table: string): Table | undefined {
    return this.schema.find(namePartsIn(table));
  }

  ownerOf(table: string): CatalogOwner | undefined {
    return this.schema.connection ?? this.datasetOf(table);
  }

  /** The dataset that already stands for a table. One with a `where` is only a part of it. */
  datasetOf(table: string): Dataset | undefined {
    const { connection } = this.schema;
    if (!connection) return this.schema.fileDataset(namePartsIn(table)[0] ?? "");
    const isWhole = ({ source, standalone, where }: Dataset): boolean =>
      source?.kind === "table" && source.connection === connection && !standalone && !where;
    const tableOf = (dataset: Dataset): Table | undefined => Schema.of(dataset, this.project, this.knowledge).own;
    this.byTable ??= groupBy(this.project.datasets.filter(isWhole), tableOf);
    const found = this.find(table);
    return found && this.byTable.get(found)?.[0];
  }

  /** `taken` holds the names that the same change gives to other datasets. */
  newDataset(table: string, children: readonly BlockDraft[], taken = new Set<string>()): BlockDraft & { name: string } {
    const wanted = blockName(namePartsIn(table).at(-1) ?? "");
    const name = freeName(wanted, (each) => taken.has(each.toLowerCase()) || this.project.datasetNamed(each));
    taken.add(name.toLowerCase());
    return { name, header: `dataset ${name}`, settings: this.linkTo(name === table ? undefined : table), children };
  }

  linkTo(table: string | undefined): SettingDraft[] {
    return [
      ["connection", this.project.connections.size > 1 && this.name],
      ["table", table],
    ];
  }
}

export function ruleFileFor(project: Project, name: string): string {
  const file = `rules/${name}.dqrule`;
  return project.files.has(file) ? file : freeFile(project, "rules", name);
}
