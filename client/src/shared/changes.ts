import { type Disposable, Uri, window, workspace } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { CommitRequest, isSameText, type PreparedChange, reversed } from "../../../server/src/protocol/changes";
import { EditorSteps, isPartOf, markSaved, overOwnSave, type Step } from "./editor-undo";
import { followFiles, revealWritten, typeInto, type Unsaved, unsavedIn } from "./editors";
import { inform, start } from "./messages";
import { isMarkedReadOnly } from "./read-only";

type Prepare = () => PreparedChange | Promise<PreparedChange>;

const SAVE = "Save and Continue";

/** Makes renames and the sidebar's changes, each whole or not at all, and keeps the way back. A window has one. */
export class Changes implements Disposable {
  private readonly made: PreparedChange[] = [];
  private readonly undone: PreparedChange[] = [];
  private queue: Promise<unknown> = Promise.resolve();
  private readonly steps = new EditorSteps((step) => start(() => this.inTurn(() => this.follow(step))));

  constructor(private readonly client: LanguageClient) {}

  /** `prepare` is called once the earlier changes are made. With `done`, says so in a notification that offers Undo. */
  async apply(prepare: Prepare, done?: string): Promise<void> {
    const change = await this.inTurn(async () => {
      const made = await this.make(prepare);
      if (made.files.length > 0) this.made.push(made);
      return made;
    });
    if (change.files.length === 0) inform("There was nothing to change.");
    else if (done !== undefined) inform(done, { Undo: () => this.undo(change) });
    await revealWritten(this.client, change);
  }

  undo(wanted?: PreparedChange): Promise<void> {
    return this.inTurn(async () => {
      const change = wanted ?? this.made.at(-1);
      if (!change) throw new Error("There is no rename or change from the sidebar to undo.");
      if (!this.made.includes(change)) throw new Error("This change has been undone already.");
      await this.make(() => reversed(change));
      this.turnOver(change);
    });
  }

  dispose(): void {
    this.steps.dispose();
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work, work);
    this.queue = result;
    return result;
  }

  private async make(prepare: Prepare): Promise<PreparedChange> {
    let change = await prepare();
    if (await typeIntoUnsaved(change)) return change;
    // Saving can format a file.
    if (await saveFirst(unsavedIn(change))) change = await prepare();
    await this.commit(change);
    return change;
  }

  private async commit(change: PreparedChange): Promise<void> {
    refuseReadOnly(change);
    await this.client.sendRequest(CommitRequest, change);
    await followFiles(change);
  }

  /** Undo or Redo in an editor makes one file's part of a change. The other files go with it, or it is taken back. */
  private async follow(step: Step): Promise<void> {
    if (!this.steps.stands(step)) return;
    const toUndo = this.made.findLast((each) => isPartOf(step, reversed(each)));
    const change = toUndo ?? this.undone.findLast((each) => isPartOf(step, each));
    if (!change) return;
    if (change.files.length > 1) {
      await this.complete(step, toUndo ? reversed(change) : change);
      inform(`The change is ${toUndo ? "undone" : "made again"} in all its files.`);
    }
    this.turnOver(change);
  }

  private async complete(step: Step, change: PreparedChange): Promise<void> {
    // The step is taken back before any question or refusal, since auto save would write this file alone.
    if (unsavedIn(change).some((document) => document !== step.document)) {
      await this.steps.takeBack(step);
      await this.make(() => change);
      return;
    }
    try {
      await this.commit(overOwnSave(step, change));
    } catch (error) {
      await this.steps.takeBack(step);
      throw error;
    }
    await markSaved(step);
  }

  private turnOver(change: PreparedChange): void {
    const [from, to] = this.made.includes(change) ? [this.made, this.undone] : [this.undone, this.made];
    to.push(...from.splice(from.indexOf(change), 1));
  }
}

/** The server sees only the files' modes, and not VS Code's settings. */
function refuseReadOnly({ files }: PreparedChange): void {
  for (const uri of files.flatMap(({ before }) => (before ? Uri.parse(before.uri) : []))) {
    const settings = workspace.getConfiguration("files", uri);
    const paths = [uri.path, workspace.asRelativePath(uri, false)];
    if (isMarkedReadOnly(paths, settings.get("readonlyInclude", {}), settings.get("readonlyExclude", {})))
      throw new Error(`Nothing was changed, since ${workspace.asRelativePath(uri)} is read-only.`);
  }
}

/** A change that is all in one file with unsaved work joins that work, which is not ours to save. */
async function typeIntoUnsaved(change: PreparedChange): Promise<boolean> {
  const [document] = unsavedIn(change);
  const { before, after } = change.files[0] ?? {};
  if (change.files.length > 1 || !document || !("getText" in document)) return false;
  if (after?.text === undefined || before?.text === undefined || before.uri !== after.uri) return false;
  const name = workspace.asRelativePath(document.uri);
  if (!isSameText(document.getText(), before.text))
    throw new Error(`Nothing was changed, since ${name} has been edited in the meantime.`);
  if (!(await typeInto(document, after.text))) throw new Error(`Nothing was changed, since ${name} is read-only.`);
  inform(`${name} holds unsaved work of yours, so it is changed in its editor only.`);
  return true;
}

/** Asks before it saves the user's work. Says whether there was any. */
export async function saveFirst(unsaved: readonly Unsaved[]): Promise<boolean> {
  if (unsaved.length === 0) return false;
  const names = unsaved.map(({ uri }) => workspace.asRelativePath(uri));
  const detail = ["The change touches these unsaved files:", ...names].join("\n");
  if (!(await window.showWarningMessage("Save your work first?", { modal: true, detail }, SAVE)))
    throw new Error(`Nothing was changed, since there is unsaved work in ${names.join(", ")}.`);
  for (const document of unsaved) {
    if (!(await document.save()) && document.isDirty)
      throw new Error(`Nothing was changed, since ${workspace.asRelativePath(document.uri)} could not be saved.`);
  }
  return true;
}
