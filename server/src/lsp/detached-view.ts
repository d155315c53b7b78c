import type { DocumentUri } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import type { Project } from "../language/model/types";
import { type ProjectBuilder, projectPath } from "../workspace/project";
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
    this.builder = project.edited.forkBuilder();
  }

  show(documents: readonly TextDocument[]): void {
    const inputs = [this.project.model, ...documents.flatMap((document) => [document.uri, document.getText()])];
    if (inputs.length === this.inputs.length && inputs.every((input, index) => input === this.inputs[index])) return;
    this.inputs = inputs;
    const named = new Map(documents.map((document, index) => [this.nameOf(document.uri, index), document]));
    this.uris = new Map([...named].map(([file, { uri }]) => [file, uri]));
    const texts = new Map([...named].map(([file, document]) => [file, document.getText()]));
    this.model = this.project.edited.overlaid(this.project.model, texts, this.builder);
  }

  /** Its name in the model, for one of the documents that were last shown. */
  fileOf(uri: DocumentUri): string {
    return this.nameOf(uri, [...this.uris.values()].indexOf(uri));
  }

  uriOf(file: string): DocumentUri {
    return this.uris.get(file) ?? this.project.uriOf(file);
  }

  private nameOf(uri: DocumentUri, index: number): string {
    const { scheme, fsPath } = URI.parse(uri);
    if (scheme === "untitled") return `untitled:${fsPath}`;
    const path = projectPath(this.root, fsPath);
    return scheme === "file" ? path : cellName(path, index);
  }
}

/** A cell is filed under its notebook's path, so that the globs of `custom_rules` apply to it. */
export function cellName(notebook: string, index: number): string {
  return `${notebook}/cell ${index + 1}`;
}
