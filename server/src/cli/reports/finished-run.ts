import type { Project } from "../../language/model/types";
import type { Report } from "../../run/report";
import type { RecordedHistory } from "../../workspace/history";
import type { TextStyle } from "./text";

export interface FinishedRun {
  readonly report: Report;
  readonly project: Project;
  readonly root: string;
  readonly style: TextStyle;
  readonly nowMs: number;
  readonly history: RecordedHistory;
}
