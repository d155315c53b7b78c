import { parentPort } from "node:worker_threads";
import { skimRange, type LineRange } from "./ranges";

parentPort!.on("message", ([range, pattern]: [LineRange, string]) =>
  parentPort!.postMessage(skimRange(range, pattern)),
);
