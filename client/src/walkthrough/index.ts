import { commands, FileSystemError, Uri, window, workspace } from "vscode";
import { registerAction } from "../shared/commands";
import { chooseProject } from "../shared/projects";
import type { Sidebar } from "../shared/sidebar-context";
import type { Testing } from "../testing";
import { runAndShow } from "./first-run";
import { followProgress, tick } from "./progress";

const EXAMPLE = "dqrule-shop";
const WORKFLOW = ".github/workflows/dqrule.yml";

/** The commands behind the walkthrough and the welcome content, which package.json declares. */
export function registerWalkthrough({ context, client, changes }: Sidebar, testing: Testing): void {
  const shipped = (path: string): Uri => Uri.joinPath(context.extensionUri, path);

  /** A copy, since runs write history and an update of the extension replaces its folder. */
  async function openExample(): Promise<void> {
    const options = {
      title: `Folder to put ${EXAMPLE} in`,
      openLabel: "Copy the Example Here",
      canSelectFiles: false,
      canSelectFolders: true,
    };
    const [parent] = (await window.showOpenDialog(options)) ?? [];
    if (!parent) return;
    const copy = Uri.joinPath(parent, EXAMPLE);
    if (!(await exists(copy))) await workspace.fs.copy(shipped("examples/shop"), copy);
    await tick("example");
    const isInUse = workspace.getWorkspaceFolder(copy) !== undefined;
    if (isInUse) await window.showTextDocument(Uri.joinPath(copy, "rules/orders.dqrule"));
    else
      await commands.executeCommand("vscode.openFolder", copy, {
        forceNewWindow: workspace.workspaceFolders !== undefined,
      });
  }

  async function addToCi(): Promise<void> {
    const root = await chooseProject(client);
    if (!root) return;
    const folder = workspace.getWorkspaceFolder(Uri.parse(root))?.uri ?? Uri.parse(root);
    const workflow = Uri.joinPath(folder, WORKFLOW);
    if (!(await exists(workflow))) {
      const recipe = new TextDecoder().decode(
        await workspace.fs.readFile(shipped("client/media/walkthrough/github.yml")),
      );
      const project = `.${Uri.parse(root).path.slice(folder.path.length)}`;
      const text = recipe.replace('PROJECT: "."', () => `PROJECT: ${JSON.stringify(project)}`);
      await changes.apply(() => ({ root, files: [{ after: { uri: workflow.toString(), text } }] }));
    }
    await tick("ci");
    await window.showTextDocument(workflow);
  }

  context.subscriptions.push(
    registerAction("openWalkthrough", () =>
      commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#start`),
    ),
    ...followProgress(client, testing),
    registerAction("runAndShow", () => runAndShow(client, testing)),
    registerAction("openExample", openExample),
    registerAction("addToCi", addToCi),
  );
}

async function exists(uri: Uri): Promise<boolean> {
  try {
    await workspace.fs.stat(uri);
    return true;
  } catch (error) {
    if (error instanceof FileSystemError && error.code === "FileNotFound") return false;
    throw error;
  }
}
