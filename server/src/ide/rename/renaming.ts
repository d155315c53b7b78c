import { UserError } from "../../base/errors";
import type { Location } from "../../base/text/location";
import type { Dataset, Project } from "../../language/model/types";
import type { FileContext } from "../context";
import { isSamePlace, type Mention, type Target } from "../mentions/targets";

export interface Renaming {
  readonly context: FileContext;
  /** The project, then the project with each notebook's cells. */
  readonly models: readonly Project[];
  readonly target: Target;
  readonly declaration: Location;
  readonly mentions: readonly Mention[];
  readonly from: string;
  readonly to: string;
}

export function datasetDeclaredAt(project: Project, declaration: Location): Dataset | undefined {
  return project.files.get(declaration.file)?.datasets.find(({ location }) => isSamePlace(location, declaration));
}

export function refusal({ models, from }: Renaming, { file, start }: Location, reason: string): UserError {
  const [tree] = models.flatMap(({ files }) => files.get(file)?.tree ?? []);
  const place = tree ? `line ${tree.lines.positionAt(start).line + 1} of ${file}` : file;
  return new UserError("conflict", `${from} was not renamed, because of ${place}. ${reason}`);
}
