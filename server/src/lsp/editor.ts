import { dirname } from "node:path";
import { type ClientCapabilities, type DocumentUri, Emitter, TextDocuments } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import { UserError } from "../base/errors";
import type { SyntaxTree } from "../language/syntax/tree";
import { findRoot, projectPath } from "../project/disk/files";
import { BUILT_IN_SCHEME, type InitializationOptions } from "../protocol/workspace";
import { DetachedView } from "./detached-view";
import { OpenProject, type SourcesHost } from "./open-project";
import type { ProjectView } from "./project-view";
import { isInside, isLeftOut, rootsOf } from "../workspace/roots";

/** A rule file or a cell, with all that it can see. */
export interface RuleDocument {
  readonly project: OpenProject;
  /** The project itself, unless the text is no part of it. */
  readonly view: ProjectView;
  /** Its name in `view.model`. */
  readonly file: string;
  readonly tree: SyntaxTree;
}

export interface WorkspaceChange {
  /** Undefined when projects came or went, or trust was granted. */
  readonly project?: OpenProject;
  /** The document that was typed in, opened or closed. */
  readonly uri?: DocumentUri;
}

/** Every project that the editor has open. Each feature of the language server reads this. */
export class Workspace implements SourcesHost {
  readonly documents = new TextDocuments(TextDocument);
  /** What the editor said of itself in the handshake. */
  client: InitializationOptions & { readonly capabilities: ClientCapabilities } = { capabilities: {} };
  /** Kept by the notebook feature: the dqrule cells of each open notebook, in order. */
  readonly notebooks = new Map<string, readonly DocumentUri[]>();
  /** Set by the feature that keeps passwords. */
  askPassword: SourcesHost["askPassword"] = () => Promise.resolve(undefined);
  private readonly catalogChanges = new Emitter<OpenProject>();
  /** A catalog was read, could not be, or is due to be read again. */
  readonly onDidChangeCatalogs = this.catalogChanges.event;
  private readonly changes = new Emitter<WorkspaceChange>();
  /** Fires at every keystroke, so a listener with work to do puts it off. */
  readonly onDidChange = this.changes.event;
  private trusted = false;
  private folders: readonly string[] = [];
  private byRoot = new Map<string, OpenProject>();
  private readonly homes = new Map<DocumentUri, { project: OpenProject; file: string } | DetachedView>();

  constructor() {
    this.documents.onDidChangeContent(({ document }) => this.changed(this.place(document), document.uri));
    this.documents.onDidClose(({ document }) => this.close(document.uri));
  }

  get projects(): OpenProject[] {
    return [...this.byRoot.values()];
  }

  get isTrusted(): boolean {
    return this.trusted;
  }

  grantTrust(): void {
    this.trusted = true;
    this.changes.fire({});
  }

  /** By the URI of its root. */
  projectAt(rootUri: string): OpenProject {
    const project = this.byRoot.get(URI.parse(rootUri).fsPath);
    if (!project) throw new UserError("This project is no longer open.");
    return project;
  }

  /** The project that a path belongs to, whether or not anything is there. */
  projectHolding(path: string): OpenProject | undefined {
    return this.projects
      .filter(({ root, isLoose }) => (isLoose ? root === dirname(path) : isInside(root, path)))
      .sort((a, b) => b.root.length - a.root.length)[0];
  }

  /** Open or not. */
  documentAt(uri: DocumentUri): RuleDocument | undefined {
    const home = this.homes.get(uri);
    if (home instanceof DetachedView) {
      const cells = [...this.notebooks.values()].find((each) => each.includes(uri)) ?? [uri];
      home.show(cells.slice(0, cells.indexOf(uri) + 1).flatMap((each) => this.documents.get(each) ?? []));
      const file = home.fileOf(uri);
      return { project: home.project, view: home, file, tree: home.model.files.get(file)!.tree };
    }
    const { scheme, fsPath } = URI.parse(uri);
    const project = home?.project ?? (scheme === "file" ? this.projectHolding(fsPath) : undefined);
    const file = project && projectPath(project.root, fsPath);
    const tree = project?.model.files.get(file!)?.tree;
    return tree && { project: project!, view: project!, file: file!, tree };
  }

  changed(project: OpenProject | undefined, uri?: DocumentUri): void {
    if (project) this.changes.fire({ project, uri });
  }

  catalogsChanged(project: OpenProject): void {
    this.catalogChanges.fire(project);
  }

  /** Finds the projects afresh, in these folders or the ones given before, and reads them from disk. */
  rescan(folders = this.folders): void {
    this.folders = folders;
    const known = this.byRoot;
    this.byRoot = new Map();
    for (const root of new Set(folders.flatMap(rootsOf))) this.open(root, false, known);
    this.homes.clear();
    for (const document of this.documents.all()) this.place(document, known);
    for (const project of known.values()) if (this.byRoot.get(project.root) !== project) void project.close();
    this.changes.fire({});
  }

  private open(root: string, isLoose: boolean, known: ReadonlyMap<string, OpenProject>): OpenProject {
    const earlier = known.get(root);
    const project = earlier?.isLoose === isLoose ? earlier : new OpenProject(root, isLoose, this);
    project.edited.unsaved.clear();
    project.edited.rescan();
    this.byRoot.set(root, project);
    return project;
  }

  /** Lays an open document's text over its project. */
  private place(document: TextDocument, known = this.byRoot): OpenProject | undefined {
    const { uri } = document;
    if (uri.startsWith(`${BUILT_IN_SCHEME}:`)) return undefined;
    const home = this.homes.get(uri) ?? this.findHome(uri, known);
    this.homes.set(uri, home);
    if (!(home instanceof DetachedView)) home.project.edited.type(home.file, uri, document.getText());
    return home.project;
  }

  private findHome(
    uri: DocumentUri,
    known: ReadonlyMap<string, OpenProject>,
  ): { project: OpenProject; file: string } | DetachedView {
    const { scheme, fsPath } = URI.parse(uri);
    if (scheme === "untitled") return new DetachedView(this.projects[0] ?? this.open(process.cwd(), true, known));
    const marked = findRoot(dirname(fsPath));
    const project =
      (marked ? this.byRoot.get(marked) : this.projectHolding(fsPath)) ??
      this.open(marked ?? dirname(fsPath), marked === undefined, known);
    const isPart = scheme === "file" && fsPath.endsWith(".dqrule") && !isLeftOut(project.root, fsPath);
    return isPart ? { project, file: projectPath(project.root, fsPath) } : new DetachedView(project);
  }

  private close(uri: DocumentUri): void {
    const home = this.homes.get(uri);
    this.homes.delete(uri);
    if (home && !(home instanceof DetachedView)) {
      home.project.edited.unsaved.delete(home.file);
      home.project.edited.reread(home.file);
    }
    this.changed(home?.project, uri);
  }
}
