import { resolve } from "node:path";
import picomatch from "picomatch/posix";
import { Catalogs } from "../catalog/catalogs";
import type { PasswordNeed } from "../engines/pooled-engine";
import { Checker } from "../ide/check/checker";
import type { CatalogOwner } from "../ide/context";
import type { Connection } from "../language/model/types";
import { DATE_VARIABLE } from "../language/sql/tokens";
import { parse } from "../language/syntax/parse";
import type { Block } from "../language/syntax/tree";
import { projectPath } from "../project/disk/files";
import { PROJECT_FILE } from "../project/shared";
import { Workspace } from "../workspace";
import type { OpenProject } from "./open-project";
import { isInside } from "./roots";

/** What a project's sources need of the workspace. */
export interface SourcesHost {
  readonly isTrusted: boolean;
  askPassword(project: OpenProject, connection: Connection, need: PasswordNeed): Promise<string | undefined>;
  catalogsChanged(project: OpenProject): void;
}

export function openSources(project: OpenProject, host: SourcesHost): { workspace: Workspace; checker: Checker } {
  const { root } = project;
  const workspace = new Workspace({
    root,
    isolate: true,
    whyClosed: () => (host.isTrusted ? undefined : "Nothing connects or runs until this workspace is trusted."),
    askPassword: (connection, need) => host.askPassword(project, connection, need),
  });
  const whyClosed = (owner: CatalogOwner): string | undefined => {
    if (!host.isTrusted) return "The tables are not known, since nothing connects until this workspace is trusted.";
    return isBeingTyped(owner, project) ? `${owner.name} is not contacted until ${PROJECT_FILE} is saved.` : undefined;
  };
  const catalogs = new Catalogs({
    root,
    sourcesFor: (owner) => (whyClosed(owner) === undefined ? workspace.pool : undefined),
    whyClosed,
    onChange: () => host.catalogsChanged(project),
  });
  return { workspace, checker: new Checker(catalogs, root) };
}

/** A half-typed address is somebody else's, and must not be sent the password. */
function isBeingTyped(owner: CatalogOwner, { disk }: OpenProject): boolean {
  if ("rules" in owner || owner.url === undefined) return false;
  const saved = disk.get(PROJECT_FILE);
  const accessOf = ({ settings }: Block): string =>
    JSON.stringify(settings.filter(({ name }) => name === "url" || name === "password").map(({ value }) => value.text));
  return (
    typeof saved !== "string" ||
    !parse(PROJECT_FILE, saved).blocks.some((block) => accessOf(block) === accessOf(owner.block))
  );
}

/** Whether a change to one of these paths can change a catalog. */
export function readsAnyOf(owner: CatalogOwner, root: string, paths: readonly string[]): boolean {
  if (!("rules" in owner)) {
    const own = owner.path === undefined ? undefined : resolve(root, owner.path);
    return paths.some((path) => path.replace(/[-.]wal$/, "") === own);
  }
  if (owner.source?.kind !== "file" && owner.source?.kind !== "folder") return false;
  const own = resolve(root, owner.source.path);
  const matches = picomatch(projectPath(root, own).replace(new RegExp(DATE_VARIABLE, "g"), "*") || ".");
  return paths.some((path) => isInside(path, own) || matches(projectPath(root, path)));
}
