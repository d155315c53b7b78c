import { UserError } from "../../base/errors";
import type { Project } from "../../language/model/types";
import { freeName } from "../../language/syntax/names";
import { type Block, settingNamed } from "../../language/syntax/tree";
import { PROJECT_FILE } from "../../project/shared";
import { isRuleFile } from "./change";

export const TEMPLATES_FOLDER = "templates";

// What Windows refuses, so that the project can be checked out anywhere; and what a project leaves out.
const BAD_PARTS: readonly (readonly [pattern: RegExp, reason: string])[] = [
  [/[<>:"|?*\p{Cc}]/u, 'Leave out < > : " | ? * and control characters.'],
  [/[. ]$|^[. ]/, "It cannot start or end with a dot or a space."],
  [/^node_modules$/i, "A project leaves that folder out."],
  [/^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i, "Windows keeps that name for a device."],
];

function faultIn(part: string): string | undefined {
  return BAD_PARTS.find(([pattern]) => pattern.test(part))?.[1];
}

/** A path that a user typed, as the model spells it. It cannot leave the project. */
function cleanPath(typed: string): string {
  const parts = typed.trim().split(/[\\/]/).filter(Boolean);
  for (const part of parts) {
    const fault = faultIn(part);
    if (fault) throw new UserError("usage", `"${part}" cannot be part of a path here. ${fault}`);
  }
  return parts.join("/");
}

export function ruleFilePath(typed: string): string {
  const file = cleanPath(typed);
  if (!isRuleFile(file)) throw new UserError("usage", "The name of a rule file ends with .dqrule.");
  if (file.endsWith(`/${PROJECT_FILE}`))
    throw new UserError("usage", `A ${PROJECT_FILE} there would start another project.`);
  return file;
}

/** A path for a new rule file. Letter case is ignored, as some file systems do. */
export function freeFile(project: Project, folder: string, name: string, replaced?: string): string {
  const others = [...project.files.keys()].filter((file) => file !== replaced);
  const taken = new Set([`${folder}/${PROJECT_FILE}`, ...others].map((file) => file.toLowerCase()));
  const fileOf = (stem: string): string => `${folder}/${stem}.dqrule`;
  return fileOf(freeName(name, (stem) => taken.has(fileOf(stem).toLowerCase()) || faultIn(stem) !== undefined));
}

export function templateFolderPath(folder: string): string {
  return cleanPath(`${TEMPLATES_FOLDER}/${folder.trim()}`);
}

/** A file for each glob of a setting such as `custom_rules`. For `stewards/**`, that is `stewards/STEM.dqrule`. */
export function filesMatching(block: Block | undefined, key: string, stem: string): string[] {
  const globs = settingNamed(block, key)?.value.text.replace(/\s#.*/g, "") ?? "";
  return globs
    .split(/[,\n]/)
    .map((glob) => glob.trim().replaceAll("**/", "").replace(/\*+$/, `${stem}.dqrule`).replaceAll("*", stem))
    .map((path) => (isRuleFile(path) ? path : `${path.replace(/\/$/, "")}/${stem}.dqrule`))
    .filter((path) => !/[?[\]{}!\\]|(^|\/)[./]/.test(path));
}

export function projectBlockOf(project: Project): Block | undefined {
  return project.files.get(PROJECT_FILE)?.tree.blocks.find(({ kind }) => kind === "project");
}
