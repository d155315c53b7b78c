import type { Connection } from "vscode-languageserver";
import type { Judging } from "../../language/model/judging-types";
import { ChartRequest } from "../../protocol/chart";
import { backtest } from "../../run/backtest";
import { findRule } from "../../run/selection";
import { answer } from "../answer";
import type { Workspace } from "../editor";

export function registerCharts(connection: Connection, workspace: Workspace): void {
  answer(connection, ChartRequest, async ({ root, id, mode }, signal) => {
    const project = workspace.projectAt(root);
    const { model } = project;
    const rule = findRule(model, id);
    const chart =
      mode === "backtest"
        ? await project.workspace.backtest(model, rule, { signal })
        : await project.workspace.history(model).chart(rule);
    signal.throwIfAborted();
    return { ...chart, judging: describe(rule.judging) };
  });
}

function describe(judging: Judging): string {
  if (judging.check === "auto") return `dynamic · ${judging.sensitivity} sensitivity`;
  const { verify, warn, fail } = judging;
  const direction = judging.check === "fluctuation" && judging.direction !== "both" && `${judging.direction} only`;
  const parts = [verify !== "value" && verify, direction, warn && `warn ${warn.text}`, fail && `fail ${fail.text}`];
  return parts.filter(Boolean).join(" · ");
}
