// Compiling the bundles is a large share of a small run, so the build keeps V8's bytecode beside them.
// V8 refuses the bytecode of another version, and then compiles as usual.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

type Bundle = (module: { exports: object }, exports: object, require: unknown, file: string, folder: string) => void;

const loaded = new Map<string, object>();

export function compileBundle(path: string, cachedData?: Buffer): Script {
  const source = `(function (module, exports, require, __filename, __dirname) {${readFileSync(path, "utf8")}\n})`;
  return new Script(source, { filename: path, cachedData });
}

/** As `require`, for a bundle and the bundles under `lib` that it asks for. */
export function loadBundle(path: string): unknown {
  const plainRequire = createRequire(path);
  if (loaded.has(path)) return loaded.get(path);
  if (!existsSync(`${path}.cache`)) return plainRequire(path);
  const require = (name: string): unknown =>
    name.startsWith("./lib/") ? loadBundle(join(dirname(path), name)) : plainRequire(name);
  const module = { exports: {} };
  const bundle = compileBundle(path, readFileSync(`${path}.cache`)).runInThisContext() as Bundle;
  bundle(module, module.exports, Object.assign(require, plainRequire), path, dirname(path));
  loaded.set(path, module.exports);
  return module.exports;
}
