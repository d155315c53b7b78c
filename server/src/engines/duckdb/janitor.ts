import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { basename, dirname } from "node:path";

const IN_SHELL = 'read -r nothing; rm -rf -- "$0"*';
// Windows lets go of a killed process's files a moment after its pipes.
const IN_NODE = `process.stdin.resume().on("close", () => {
  const [, folder, start] = process.argv;
  for (const name of fs.readdirSync(folder).filter((name) => name.startsWith(start)))
    fs.rmSync(path.join(folder, name), { recursive: true, force: true, maxRetries: 10 });
})`;

/**
 * Removes every path that starts with `prefix` once this process is gone, even by a kill that it cannot handle.
 * A small process of another group waits for the end of a pipe that only this one holds.
 */
export function removeAfterExit(prefix: string): void {
  const [command, args] =
    process.platform === "win32"
      ? [process.execPath, ["-e", IN_NODE, dirname(prefix), basename(prefix)]]
      : ["/bin/sh", ["-c", IN_SHELL, prefix]];
  const janitor = spawn(command, args, {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: "1", NODE_OPTIONS: undefined },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  });
  // Where there is no shell, as in a bare container, a later run's sweep is all that is left.
  janitor.on("error", () => undefined).unref();
  (janitor.stdin as Socket | undefined)?.unref();
}
