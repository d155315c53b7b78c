import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * The licences of the packages that went into the bundles.
 * @param {import("esbuild").Metafile[]} builds
 * @returns {string}
 */
export function noticesFor(builds) {
  const inputs = builds.flatMap((build) => Object.keys(build.inputs));
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = new Set([...folders].filter((folder) => existsSync(folder)).map(noticeOf));
  const preface =
    "dqrule bundles these packages. DuckDB's native library is not bundled, and its licence is in its own package.";
  return [preface, ...[...notices].sort()].join(`\n\n${"=".repeat(80)}\n\n`) + "\n";
}

/**
 * @param {string} folder
 * @returns {string}
 */
function noticeOf(folder) {
  const read = (/** @type {string} */ name) => readFileSync(join(folder, name), "utf8").trim();
  const { name, version, license = "see its package" } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice|thirdpartynotices)/i.test(file));
  return [`${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
}
