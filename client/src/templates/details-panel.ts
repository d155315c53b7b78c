import { commands, type ExtensionContext, type WebviewPanel } from "vscode";
import type { LanguageClient, Location } from "vscode-languageclient/node";
import {
  type TemplateDetails,
  TemplateDetailsRequest,
  type TemplateLog,
  TemplateLogRequest,
  type TemplateRef,
  TemplatesRequest,
} from "../../../server/src/protocol/templates";
import { reveal } from "../shared/editors";
import { openPage, refreshPage } from "../shared/webview";

const ACTIONS = ["insertRule", "batchCreate", "copyTemplate", "showTemplate"] as const;

export interface DetailsApi {
  details(): Promise<TemplateDetails>;
  log(): Promise<TemplateLog | null>;
  reveal(location: Location): Promise<void>;
  act(wanted: { action: (typeof ACTIONS)[number]; name: string }): Promise<void>;
}

/** One page, which shows the template that was clicked last. */
export class DetailsPanel {
  private panel: WebviewPanel | undefined;
  private template!: TemplateRef;
  /** The names that it has had on this page, which an Undo can bring back. */
  private formerNames: string[] = [];

  constructor(
    private readonly context: ExtensionContext,
    private readonly client: LanguageClient,
  ) {}

  show(template: TemplateRef): void {
    this.template = template;
    this.formerNames = [];
    if (this.panel) this.panel.reveal(undefined, true);
    else this.panel = this.open();
    this.panel.title = titleOf(template);
    refreshPage(this.panel);
  }

  /** Keeps up with a template that has a new name. */
  follow({ root, name }: TemplateRef, newName: string): void {
    if (!this.panel || this.template.root !== root || this.template.name !== name) return;
    this.formerNames.unshift(name);
    this.rename(newName);
    refreshPage(this.panel);
  }

  refresh(): void {
    if (this.panel?.visible) refreshPage(this.panel);
  }

  private rename(name: string): void {
    this.template = { ...this.template, name };
    if (this.panel) this.panel.title = titleOf(this.template);
  }

  private async details(): Promise<TemplateDetails> {
    const asked = this.template;
    if (this.formerNames.length > 0) {
      const { templates } = await this.client.sendRequest(TemplatesRequest, asked);
      const name = [asked.name, ...this.formerNames].find((each) => templates.some((entry) => entry.name === each));
      if (name !== undefined && asked === this.template) this.rename(name);
    }
    return this.client.sendRequest(TemplateDetailsRequest, this.template);
  }

  private open(): WebviewPanel {
    const { client } = this;
    const api: DetailsApi = {
      details: () => this.details(),
      log: () => client.sendRequest(TemplateLogRequest, this.template),
      reveal: async (location) => void (await reveal(client, location)),
      act: async ({ action, name }) => {
        if (ACTIONS.includes(action))
          await commands.executeCommand(`dqrule.${action}`, { root: this.template.root, name });
      },
    };
    const panel = openPage(this.context, { name: "template", title: "Template", api, preserveFocus: true });
    panel.onDidChangeViewState(() => this.refresh());
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }
}

function titleOf({ name }: TemplateRef): string {
  return `Template: ${name}`;
}
