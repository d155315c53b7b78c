import type { Connection } from "vscode-languageserver";
import {
  RulesChangedNotification,
  RunProgress,
  RunRequest,
  TestFilesRequest,
  type TestResult,
} from "../../protocol/runs";
import { messageOf } from "../../text/prose";
import { answer } from "../answer";
import type { Workspace } from "../workspace";
import { testsOf } from "./project-tests";
import { TestRun } from "./test-run";

const TYPING_PAUSE_MS = 250;

/** Serves rules as tests: the tree, and runs whose results are sent as they finish. */
export function registerRuns(connection: Connection, workspace: Workspace): void {
  const announceChange = (): void => void connection.sendNotification(RulesChangedNotification);

  let pause: NodeJS.Timeout | undefined;
  workspace.onDidChange(() => {
    clearTimeout(pause);
    pause = setTimeout(announceChange, TYPING_PAUSE_MS);
  });

  answer(connection, TestFilesRequest, (params) => {
    const hashes = new Set(params.known);
    const files = workspace.projects.flatMap((project) => testsOf(project).files());
    return files.map((file) => (hashes.has(file.hash) ? { ...file, nodes: undefined } : file));
  });

  answer(connection, RunRequest, async (params, signal) => {
    const tests = testsOf(workspace.projectAt(params.root));
    const finished: TestResult[] = [];
    const flush = (note?: string): void => {
      if (finished.length === 0 && note === undefined) return;
      void connection.sendProgress(RunProgress, params.token, { results: finished.splice(0), note });
    };
    // The results of one scan travel as one message.
    const run = new TestRun(tests, (result) => finished.push(result) === 1 && setImmediate(flush), flush);
    const warnings = await run.run(params, signal).finally(flush);
    announceChange();
    await tests.save(tests.project.model).catch((error: unknown) => {
      connection.console.warn(`The last outcomes could not be saved: ${messageOf(error)}`);
    });
    return { warnings };
  });
}
