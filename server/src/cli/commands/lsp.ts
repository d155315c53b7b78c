import { createRequire } from "node:module";
import { distPath } from "../../base/assets";

/** The server is a bundle of its own, so that no other command pays to load it. It ends the process itself. */
export function main(): number {
  if (!process.argv.includes("--stdio")) process.argv.push("--stdio");
  const path = distPath("server.js");
  createRequire(path)(path);
  return 0;
}
