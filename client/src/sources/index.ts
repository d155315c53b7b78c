import { ProgressLocation, Uri, window } from "vscode";
import {
  RefreshSourcesRequest,
  SourcesChangedNotification,
  SuggestRulesRequest,
  type TableRef,
} from "../../../server/src/protocol/sources";
import { openGrid } from "../results/grid-panel";
import { reveal } from "../shared/changes";
import { registerAction } from "../shared/commands";
import { rowsByProject } from "../shared/projects";
import { onRulesChanged } from "../shared/rules-changed";
import type { Sidebar } from "../shared/sidebar-context";
import { Row } from "../shared/rows";
import { RowTree } from "../shared/tree";
import type { Passwords } from "./passwords";
import { type Place, sourceRows } from "./tree";

const DATA_FILES = { "Data files": ["csv", "tsv", "parquet", "json", "jsonl", "ndjson", "xlsx"] };

export function registerSources({ context, client, changes, openForm }: Sidebar, passwords: Passwords): void {
  const tree = new RowTree("dqrule.sources", () => rowsByProject(client, (root) => sourceRows(client, root)));
  const tableOf = ({ root, source, table }: Place): TableRef => ({ root, source, table: table! });
  const placeOf = (row: unknown): Place | undefined =>
    row instanceof Row && "source" in Object(row.subject) ? (row.subject as Place) : undefined;

  async function refresh(only: Place | undefined, reconnect = false): Promise<void> {
    await client.sendRequest(RefreshSourcesRequest, { only, reconnect });
    tree.refresh();
  }

  async function suggestRules(given: Row<Place> | Uri | undefined): Promise<void> {
    const chosen =
      given ?? (await window.showOpenDialog({ title: "Data file to suggest rules for", filters: DATA_FILES }))?.[0];
    if (!chosen) return;
    const params = chosen instanceof Uri ? { uri: chosen.toString() } : tableOf(chosen.subject);
    const title =
      `Profiling ${chosen instanceof Uri ? chosen.path.split("/").at(-1) : chosen.subject.table}`.replaceAll(
        "](",
        "] (",
      );
    const change = await window.withProgress(
      { location: ProgressLocation.Notification, title, cancellable: true },
      (_, token) =>
        client.sendRequest(SuggestRulesRequest, params, token).catch((error: unknown) => {
          if (!token.isCancellationRequested) throw error;
        }),
    );
    if (change) await changes.apply(() => change, "These rules hold today. Keep those that should always hold.");
  }

  context.subscriptions.push(
    tree,
    onRulesChanged(client)(() => tree.refresh()),
    client.onNotification(SourcesChangedNotification, () => tree.refresh()),
    registerAction("addConnection", () => openForm("connection")),
    registerAction("editConnection", ({ subject }: Row<Place>) => reveal(client, subject.location!)),
    registerAction("refreshSources", () => refresh(undefined)),
    registerAction("refreshSource", ({ subject }: Row<Place>) => refresh(subject)),
    registerAction("setPassword", async ({ subject }: Row<Place>) => {
      if (await passwords.ask(subject.source, subject.login!)) await refresh(subject, true);
    }),
    registerAction("forgetPassword", async ({ subject }: Row<Place>) => {
      await passwords.forget(subject.login!);
      await refresh(subject, true);
    }),
    registerAction("previewRows", ({ subject }: Row<Place>) => openGrid(context, client, tableOf(subject))),
    registerAction("suggestRules", suggestRules),
    registerAction("newRule", (row: unknown) => {
      const { root, source, table, column } = placeOf(row) ?? {};
      return openForm("rule", root, { source, table, column });
    }),
  );
}
