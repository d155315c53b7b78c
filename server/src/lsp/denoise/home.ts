import { PROJECT_FILE } from "../../model/shared";
import type { Project } from "../../model/types";
import { UserError } from "../../text/location";

const NEW_FILE = "denoise.dqrule";

/** The file for a new block: beside the other denoise blocks, else beside the rule, and always one that may hold it. */
export function denoiseHome(project: Project, ruleFile: string): string {
  const withBlocks = [...project.files].filter(([, file]) => file.denoise.length > 0).map(([path]) => path);
  const nearestFirst = withBlocks.includes(ruleFile) ? [ruleFile] : withBlocks;
  const candidates = [...nearestFirst, ruleFile, NEW_FILE, ...filesNamedByPolicy(project), ...project.files.keys()];
  const home = candidates.find(project.allowsDenoise);
  if (home) return home;
  throw new UserError(`No file may hold a denoise block. Add one to denoise_files in ${PROJECT_FILE}.`);
}

/** For `stewards/**`, that is `stewards/denoise.dqrule`. */
function filesNamedByPolicy(project: Project): string[] {
  const block = project.files.get(PROJECT_FILE)?.tree.blocks.find(({ kind }) => kind === "project");
  const globs = block?.settings.find(({ name }) => name === "denoise_files")?.value.text.replace(/\s#.*/g, "") ?? "";
  return globs
    .split(/[,\n]/)
    .map((glob) => glob.trim().replaceAll("**/", "").replace(/\*+$/, NEW_FILE).replaceAll("*", "denoise"))
    .map((path) => (path.endsWith(".dqrule") ? path : `${path.replace(/\/$/, "")}/${NEW_FILE}`))
    .filter((path) => !/[?[\]{}!\\]|(^|\/)[./]/.test(path));
}
