import type { DocumentUri } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import type { ProjectBuilder } from "../model/project";
import type { Project } from "../model/types";
import { projectPath } from "../project/files";
import type { OpenProject } from "./open-project";
import { ProjectView } from "./project-view";

/** A project as seen from a text that uses it and is no part of it: a notebook's cell, or an untitled file. */
export class DetachedView extends ProjectView {
  model: Project;
  private readonly builder: ProjectBuilder;
  private uris = new Map<string, DocumentUri>();
  private inputs: readonly unknown[] = [];

  constructor(readonly project: OpenProject) {
    super(project.root);
    this.model = project.model;
    this.builder = project.forkBuilder();
  }

  show(documents: readonly TextDocument[]): void {
    const inputs = [this.project.model, ...documents.flatMap((document) => [document.uri, document.getText()])];
    if (inputs.length === this.inputs.length && inputs.every((input, index) => input === this.inputs[index])) return;
    this.inputs = inputs;
    this.uris = new Map(documents.map(({ uri }) => [this.fileOf(uri), uri]));
    const texts = new Map(documents.map((document) => [this.fileOf(document.uri), document.getText()]));
    this.model = this.project.modelWith(texts, this.builder);
  }

  /** A cell goes by its notebook's path, so that the globs of `custom_rules` apply to it. */
  fileOf(uri: DocumentUri): string {
    const { scheme, fsPath, fragment } = URI.parse(uri);
    if (scheme === "untitled") return `untitled:${fsPath}`;
    return projectPath(this.root, fsPath) + (scheme === "file" ? "" : `#${fragment}`);
  }

  uriOf(file: string): DocumentUri {
    return this.uris.get(file) ?? this.project.uriOf(file);
  }
}
