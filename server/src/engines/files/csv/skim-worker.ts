import { serveOnThread } from "../../../base/children/thread";
import { skimRange } from "./ranges";

serveOnThread({ skimRange }, String);
