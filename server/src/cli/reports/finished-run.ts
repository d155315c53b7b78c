import type { Project } from "../../language/model/types";
import type { RecordedHistory, Report } from "../../workspace/results";
import type { TextStyle } from "./text";

export interface FinishedRun {
  readonly report: Report;
  readonly project: Project;
  readonly root: string;
  readonly style: TextStyle;
  readonly nowMs: number;
  readonly history: RecordedHistory;
}
