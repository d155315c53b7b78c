import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { openSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

export const CACHE = join(import.meta.dirname, "../../../.cache");
export const IS_ROOT = process.getuid?.() === 0;

export function run(program, args, options = {}) {
  return execFileSync(program, args, { encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 26, ...options });
}

export function canRun(program) {
  return !spawnSync(program, ["--version"]).error;
}

export function installFromDebian(...packages) {
  if (!IS_ROOT) throw new Error(`Install this first: sudo apt-get install ${packages.join(" ")}`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  run("apt-get", ["update"], { env });
  run("apt-get", ["install", "-y", "--no-install-recommends", "openssl", ...packages], { env });
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Self-signed, and for `localhost` alone, so that a test can fail verification by using the address. */
export function writeCertificate(folder) {
  const [certificate, key] = [join(folder, "server.crt"), join(folder, "server.key")];
  const request =
    "req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=localhost -addext subjectAltName=DNS:localhost";
  run("openssl", [...request.split(" "), "-out", certificate, "-keyout", key]);
  return { certificate, key };
}

/** Starts a server that outlives this script, and waits until its log has `ready`. */
export async function launch({ program, args, folder, ready, record, options }) {
  const logPath = join(folder, "server.log");
  const log = openSync(logPath, "a");
  const child = spawn(program, args, { cwd: folder, detached: true, stdio: ["ignore", log, log], ...options });
  await once(child, "spawn");
  child.unref();
  record({ pid: child.pid });
  const giveUpAt = Date.now() + 300_000;
  while (!readFileSync(logPath, "utf8").includes(ready)) {
    if (child.exitCode !== null || child.signalCode !== null || Date.now() > giveUpAt) {
      throw new Error(`${program} did not start:\n${readFileSync(logPath, "utf8").slice(-3000)}`);
    }
    await pause(200);
  }
}

/** A recorded id may since have gone to another program, so the process must also name our folder. */
export function isRunning({ pid, folder }) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(folder);
  } catch {
    return false;
  }
}

export async function stopProcess(server, signal) {
  if (isRunning(server)) process.kill(server.pid, signal);
  while (isRunning(server)) await pause(100);
}
