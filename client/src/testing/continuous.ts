import { type CancellationToken, CancellationTokenSource, TestRunRequest, type Uri, workspace } from "vscode";
import { reporting } from "../shared/messages";
import type { Runner } from "./runner";
import type { Test, TestTree } from "./tree";

/** Until the token is cancelled, runs the requested rules that each saved file can affect. */
export function runOnSave(request: TestRunRequest, token: CancellationToken, tree: TestTree, runner: Runner): void {
  const running = new Map<string, CancellationTokenSource>();
  const saves = workspace.onDidSaveTextDocument(
    reporting(async ({ uri }) => {
      if (!/\.(dqrule|py)$/.test(uri.path)) return;
      const stop = new CancellationTokenSource();
      running.get(uri.path)?.cancel();
      running.set(uri.path, stop);
      await tree.sync();
      const items = tree.leaves(request.include, request.exclude).filter(affectedBy(uri, tree));
      if (items.length === 0 || stop.token.isCancellationRequested) return;
      const include = items.map((test) => test.item);
      await runner.run(new TestRunRequest(include, undefined, request.profile, true, true), stop.token);
    }),
  );
  token.onCancellationRequested(() => {
    saves.dispose();
    for (const stop of running.values()) stop.cancel();
  });
}

/** A file with no rules of its own, such as a template, a script or the connections, can affect any in its project. */
function affectedBy(saved: Uri, tree: TestTree): (test: Test) => boolean {
  const own = new Set(tree.inFile(saved));
  return (test) => (own.size > 0 ? own.has(test) : saved.toString().startsWith(`${test.root}/`));
}
