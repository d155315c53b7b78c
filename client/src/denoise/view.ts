import { TreeItemCheckboxState, Uri, workspace } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { type DenoiseEntry, DenoiseListRequest, DenoiseLogRequest } from "../../../server/src/protocol/denoise";
import { Row } from "../shared/rows";

/** A row for each block, with the facts about it inside. */
export async function denoiseRows(client: LanguageClient): Promise<Row<DenoiseEntry>[]> {
  return (await client.sendRequest(DenoiseListRequest)).map((entry) => {
    const { uri, name, dates, kind, active, reason, problem } = entry;
    return new Row(name, {
      key: `${uri} ${name}`,
      icon: problem && "error",
      colour: "errorForeground",
      description: `${dates} · ${kind}`,
      tooltip: problem ?? reason,
      spoken: [name, dates, problem ?? reason].filter(Boolean).join(", "),
      contextValue: "denoise",
      checkboxState: checkboxOf(active),
      subject: entry,
      children: () => factRows(client, entry),
    });
  });
}

export function checkboxOf(isActive: boolean): Row["checkboxState"] {
  const state = isActive ? TreeItemCheckboxState.Checked : TreeItemCheckboxState.Unchecked;
  return { state, tooltip: "Switch this block on or off" };
}

async function factRows(client: LanguageClient, entry: DenoiseEntry): Promise<Row[]> {
  const { created, changed, hasUncommittedChanges } = await client.sendRequest(DenoiseLogRequest, entry);
  const lastChange = changed && `${timeOf(changed.time)} by ${changed.author}`;
  const unknown = workspace.isTrusted ? "—" : "read from git once this workspace is trusted";
  const facts: Record<string, string | undefined> = {
    Problem: entry.problem,
    Dates: entry.dates,
    Kind: entry.kind,
    Rules: entry.rules.join(", "),
    Types: entry.types.join(", "),
    Reason: entry.reason,
    Creator: created?.author ?? unknown,
    Created: created ? timeOf(created.time) : unknown,
    Changed: hasUncommittedChanges ? "not committed yet" : (lastChange ?? unknown),
    File: workspace.asRelativePath(Uri.parse(entry.uri)),
  };
  return Object.entries(facts)
    .filter(([, text]) => text)
    .map(([name, text]) => new Row(name, { description: text, tooltip: text }));
}

function timeOf(instant: string): string {
  return new Date(instant).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
