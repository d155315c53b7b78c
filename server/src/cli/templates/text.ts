import { counted } from "../../base/text/prose";
import type { Project } from "../../language/model/types";
import { BUILT_IN_FILES, signatureOf } from "../../workspace/project";
import { type Colours, printable } from "../terminal";
import { byFolder, type ListedTemplate } from "./listing";

const NAME_WIDTH = 26;

/** One line for each template, cut to the width. */
export function overview(listed: readonly ListedTemplate[], colours: Colours, width: number): string {
  const line = ({ template, usedBy }: ListedTemplate): string => {
    const name = `${template.name} `.padEnd(NAME_WIDTH);
    const uses = usedBy.length > 0 ? `(${counted(usedBy.length, "rule")}) ` : "";
    const room = Math.max(20, width - 2 - name.length - uses.length);
    const about = printable((template.description ?? "").replace(/\s+/g, " "));
    const shown = about.length > room ? `${about.slice(0, room - 1).replace(/ \S*$/, "")}…` : about;
    return `  ${name}${uses && colours.cyan(uses)}${shown}`.trimEnd();
  };
  const folders = [...byFolder(listed)].map(([folder, entries]) => [
    colours.bold(printable(folder)),
    ...entries.map(line),
  ]);
  const footer = `${counted(listed.length, "template")}. "dqrule templates NAME" shows one with its parameters.`;
  return `${[...folders.map((lines) => lines.join("\n")), footer].join("\n\n")}\n`;
}

export function details({ template, usedBy }: ListedTemplate, project: Project, colours: Colours): string {
  const { file, start, end } = template.block.location;
  const tree = project.files.get(file)?.tree;
  const home = tree ? `${file}:${tree.lines.positionAt(start).line + 1}` : `built in, under ${template.folder}`;
  const shown = (text: string): string => printable(text.replace(/\r\n?/g, "\n").replaceAll("\t", "  "));
  const section = (title: string, body: string | undefined): string[] =>
    body ? [`${colours.bold(printable(title))}\n${shown(body).replace(/^(?=.)/gm, "  ")}`] : [];
  const parts = [
    [colours.bold(shown(signatureOf(template))), shown(template.description ?? "")].filter(Boolean).join("\n"),
    ...section("Example", template.example),
    ...section(`Used by ${counted(usedBy.length, "rule")}`, usedBy.join("\n")),
    ...section(`Source (${home})`, (tree?.text ?? BUILT_IN_FILES.get(file)!).slice(start, end)),
  ];
  return `${parts.join("\n\n")}\n`;
}
