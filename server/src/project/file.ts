import type { Diagnostic } from "../base/text/location";
import { Findings } from "../language/model/findings";
import type { Dataset, Denoise, FileModel } from "../language/model/types";
import type { SyntaxTree } from "../language/syntax/tree";
import { readDataset } from "./dataset";
import { readDenoise } from "./denoise";
import { withoutKnockOn } from "./knock-on";
import type { Shared } from "./shared";
import { checkTemplate } from "./template-check";

type Contents = Omit<FileModel, "tree">;

/** A file's model, built when it is first asked for. */
export class LazyFileModel implements FileModel {
  private contents: Contents | undefined;

  constructor(
    readonly tree: SyntaxTree,
    readonly shared: Shared,
  ) {}

  get datasets(): readonly Dataset[] {
    return this.read().datasets;
  }

  get denoise(): readonly Denoise[] {
    return this.tree.blocks.some((block) => block.kind === "denoise") ? this.read().denoise : [];
  }

  get diagnostics(): readonly Diagnostic[] {
    return this.read().diagnostics;
  }

  private read(): Contents {
    return (this.contents ??= readFile(this.tree, this.shared));
  }
}

function readFile(tree: SyntaxTree, shared: Shared): Contents {
  const datasets: Dataset[] = [];
  const denoise: Denoise[] = [];
  const diagnostics = [...tree.errors];
  for (const block of tree.blocks) {
    const findings = new Findings(block.errors);
    if (block.kind === "dataset" || block.kind === "rule") datasets.push(readDataset(block, shared, diagnostics));
    else if (block.kind === "denoise") denoise.push(readDenoise(block, shared, findings));
    else if (block.kind === "probe")
      findings.error(block.keyword, "misplaced-block", "A probe belongs inside a dataset.");
    const template = block.kind === "template" ? shared.templates.get(block.name?.text ?? "") : undefined;
    const ofTemplate =
      template?.block === block && template.problems.length === 0 ? checkTemplate(template, shared) : [];
    for (const diagnostic of [...findings.all, ...(shared.diagnostics.get(block) ?? []), ...ofTemplate])
      diagnostics.push(diagnostic);
  }
  return { datasets, denoise, diagnostics: withoutKnockOn(diagnostics, tree) };
}
