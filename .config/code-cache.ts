// Usage: code-cache BUNDLE... Writes each one's bytecode, with every function compiled, to BUNDLE.cache.
import { writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { compileBundle } from "../server/src/cli/code-cache";

for (const path of process.argv.slice(2)) {
  setFlagsFromString("--no-lazy");
  const script = compileBundle(path);
  // V8 takes bytecode only under the flags that it was saved with.
  setFlagsFromString("--lazy");
  writeFileSync(`${path}.cache`, script.createCachedData());
}
