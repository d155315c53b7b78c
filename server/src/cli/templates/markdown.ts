import { counted } from "../../base/text/prose";
import type { Template } from "../../language/model/types";
import { MACROS, signatureOf } from "../../workspace/project";
import { printable } from "../terminal";
import { byFolder, type ListedTemplate } from "./listing";

/** A reference page: an index, each template with its example, and the macros. */
export function referencePage(listed: readonly ListedTemplate[]): string {
  const folders = [...byFolder(listed)];
  const link = ({ template: { name } }: ListedTemplate): string => `[\`${name}\`](#${name.toLowerCase()})`;
  const parts = [
    "# Template library",
    `${counted(listed.length, "template")}. \`dqrule templates --format markdown\` writes this page from their sources.`,
    folders.map(([folder, entries]) => `- **${escaped(folder)}**: ${entries.map(link).join(", ")}`).join("\n"),
    ...folders.flatMap(([folder, entries]) => [
      `## ${escaped(folder.charAt(0).toUpperCase() + folder.slice(1))}`,
      ...entries.flatMap(({ template }) => section(template)),
    ]),
    "## Macros",
    "Each is written in SQL as `${name(operands)}`, and means the same on every engine. `?` marks an optional operand.",
    Object.entries(MACROS)
      .map(([name, { takes, help }]) => `- \`${name}(${takes.join(", ")})\`: ${help}`)
      .join("\n"),
  ];
  return printable(`${parts.join("\n\n")}\n`);
}

function section(template: Template): string[] {
  const { name, description, example } = template;
  const code = [signatureOf(template), ...(example ? [example.replace(/^/gm, "  ")] : [])].join("\n\n  # Example\n");
  const longestRun = Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longestRun + 1);
  return [`### \`${name}\``, ...(description ? [escaped(description)] : []), `${fence}text\n${code}\n${fence}`];
}

function escaped(prose: string): string {
  return prose.replace(/\s+/g, " ").replace(/[\\`*[\]<>&~|$]|\b_|_\b|^[#+=-]|(?<=^\d+)[.)]/g, "\\$&");
}
