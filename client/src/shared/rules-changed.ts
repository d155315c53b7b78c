import { type Event, EventEmitter } from "vscode";
import { type LanguageClient, State } from "vscode-languageclient/node";
import { RulesChangedNotification } from "../../../server/src/protocol/runs";

let changes: EventEmitter<void> | undefined;

/** Fires when the server starts, and when rule files or last outcomes change. A notification can have only one handler. */
export function onRulesChanged(client: LanguageClient): Event<void> {
  if (!changes) {
    const emitter = (changes = new EventEmitter());
    client.onNotification(RulesChangedNotification, () => emitter.fire());
    client.onDidChangeState(({ newState }) => newState === State.Running && emitter.fire());
  }
  return changes.event;
}
