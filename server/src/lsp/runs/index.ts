import type { Connection } from "vscode-languageserver";
import {
  RulesChangedNotification,
  RuleVersionRequest,
  RunProgress,
  RunRequest,
  TestFilesRequest,
  type TestResult,
} from "../../protocol/runs";
import { findRule } from "../../run/selection";
import { messageOf } from "../../base/text/prose";
import { answer } from "../answer";
import type { Workspace } from "../editor";
import { resultsOf } from "../../workspace/outcomes/project-results";
import { testFilesOf } from "./test-files";
import { TestRun } from "./test-run";

const TYPING_PAUSE_MS = 250;
/** How long a result of a slow run waits, with any that follow it, to be shown everywhere and saved. */
const PUBLISH_DELAY_MS = 500;

/** Serves rules as tests: the tree, and runs whose results are sent as they finish. */
export function registerRuns(connection: Connection, workspace: Workspace): void {
  const announceChange = (): void => void connection.sendNotification(RulesChangedNotification);

  let pause: NodeJS.Timeout | undefined;
  workspace.onDidChange(({ project }) => {
    for (const changed of project ? [project] : workspace.projects) resultsOf(changed).rereadScripts();
    clearTimeout(pause);
    pause = setTimeout(announceChange, TYPING_PAUSE_MS);
  });

  answer(connection, TestFilesRequest, (params) => {
    const hashes = new Set(params.known);
    const files = workspace.projects.flatMap(testFilesOf);
    return files.map((file) => (hashes.has(file.hash) ? { ...file, nodes: undefined } : file));
  });

  answer(connection, RuleVersionRequest, ({ root, id }) => {
    const results = resultsOf(workspace.projectAt(root));
    const { fingerprints } = results;
    const rule = findRule(fingerprints.model, id);
    return { measure: fingerprints.ofMeasure(rule), whole: fingerprints.of(rule), ranAt: results.resultOf(rule)?.at };
  });

  answer(connection, RunRequest, async (params, signal) => {
    const results = resultsOf(workspace.projectAt(params.root));
    let publishing: NodeJS.Timeout | undefined;
    const publish = (): Promise<string[]> => {
      clearTimeout(publishing);
      publishing = undefined;
      announceChange();
      const unsaved = (error: unknown): string[] => [`These outcomes will not survive a reload: ${messageOf(error)}`];
      return results.save().then(() => [], unsaved);
    };
    const finished: TestResult[] = [];
    const flush = (note?: string): void => {
      if (finished.length === 0 && note === undefined) return;
      void connection.sendProgress(RunProgress, params.token, { results: finished.splice(0), note });
    };
    const send = (result: TestResult): void => {
      // The results of one scan travel as one message.
      if (finished.push(result) === 1) setImmediate(flush);
      publishing ??= setTimeout(publish, PUBLISH_DELAY_MS);
    };
    const warnings = await new TestRun(results, params, send, flush).run(signal).finally(flush);
    return { warnings: [...warnings, ...(await publish())] };
  });
}
