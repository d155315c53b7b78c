import { CodeLens, type CodeLensProvider, type Command } from "vscode";
import type { LastSeen } from "../../../server/src/protocol/runs";
import { OUTCOMES } from "../shared/outcomes";
import type { Test, TestTree } from "./tree";

/** Above each block: its last outcome or score, which runs it on a click, and the ways into its rows and history. */
export function outcomeLenses(tree: TestTree): CodeLensProvider {
  return {
    onDidChangeCodeLenses: tree.onDidChange,
    provideCodeLenses: ({ uri }) =>
      tree.inFile(uri).flatMap((test) => {
        const { range } = test.item;
        return range ? commandsOf(test).map((command) => new CodeLens(range.with({ end: range.start }), command)) : [];
      }),
  };
}

function commandsOf({ root, node }: Test): Command[] {
  const { kind, id, last } = node;
  const commands: Command[] = [
    {
      title: last ? titleOf(last, kind === "dataset") : labelled("play", "Run"),
      tooltip: last && `Last run ${new Date(last.at).toLocaleString()}. Click to run again.`,
      command: "dqrule.runRules",
      arguments: [{ root, ids: [id] }],
    },
  ];
  if (last?.hasFailedRows) {
    commands.push({
      title: "Failed rows",
      command: "dqrule.openFailedRows",
      arguments: [{ root, id, date: last.outcomeDate ?? last.date }],
    });
  }
  if (kind === "rule" || kind === "each") {
    commands.push({ title: "History", command: "dqrule.showHistory", arguments: [{ root, id }] });
  }
  return commands;
}

function titleOf({ outcome, summary, date, outcomeDate = date, isStale }: LastSeen, isDataset: boolean): string {
  const { icon, word } = OUTCOMES[outcome];
  const result = [!isDataset && word, summary].filter(Boolean).join(": ");
  if (isStale) return labelled("history", `Changed since its last run (${result})`);
  // A rule's summary names the dates itself when its outcome is an earlier one's.
  return labelled(icon, isDataset || outcomeDate === date ? `${result} · ${date}` : result);
}

// A plain space after an icon is dropped.
function labelled(icon: string, text: string): string {
  return `$(${icon})\u200b ${text}`;
}
