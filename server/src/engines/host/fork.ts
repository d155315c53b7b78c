import { type ChildProcess, fork } from "node:child_process";
import { distPath } from "../../base/assets";

/** Starts one of the build's programs. `ended` completes the sentence "The process ...". */
export function forkProgram(name: string): { child: ChildProcess; ended: Promise<string> } {
  const child = fork(distPath(name), {
    // The parent's flags may name a debugger's port or a loader.
    execArgv: [],
    env: { ...process.env, ELECTRON_RUN_AS_NODE: "1", NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
    serialization: "advanced",
    // What a crashing engine prints can hold cells.
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  const ended = new Promise<string>((resolve) => {
    child.on("exit", (code, signal) => resolve(`ended unexpectedly (${signal ?? `exit code ${code}`})`));
    child.on("error", (error) => resolve(`could not start (${error.message})`));
  });
  return { child, ended };
}
