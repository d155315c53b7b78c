import { commands, type ExtensionContext, type WebviewPanel } from "vscode";
import type { LanguageClient, Location } from "vscode-languageclient/node";
import {
  type TemplateDetails,
  TemplateDetailsRequest,
  type TemplateLog,
  TemplateLogRequest,
  type TemplateRef,
} from "../../../server/src/protocol/templates";
import { reveal } from "../shared/changes";
import { openPage, refreshPage } from "../shared/webview";

const ACTIONS = ["insertRule", "batchCreate", "copyTemplate", "showTemplate"] as const;

export interface DetailsApi {
  details(): Promise<TemplateDetails>;
  log(): Promise<TemplateLog | null>;
  reveal(location: Location): Promise<void>;
  act(wanted: { action: (typeof ACTIONS)[number]; name: string }): void;
}

/** One page, which shows the template that was clicked last. */
export class DetailsPanel {
  private panel: WebviewPanel | undefined;
  private template!: TemplateRef;

  constructor(
    private readonly context: ExtensionContext,
    private readonly client: LanguageClient,
  ) {}

  show(template: TemplateRef): void {
    this.template = template;
    if (this.panel) this.panel.reveal(undefined, true);
    else this.panel = this.open();
    this.follow(template, template.name);
  }

  /** Keeps up with a template that has a new name. */
  follow({ root, name }: TemplateRef, newName: string): void {
    if (!this.panel || this.template.root !== root || this.template.name !== name) return;
    this.template = { root, name: newName };
    this.panel.title = `Template: ${newName}`;
    refreshPage(this.panel);
  }

  refresh(): void {
    if (this.panel?.visible) refreshPage(this.panel);
  }

  private open(): WebviewPanel {
    const { client } = this;
    const api: DetailsApi = {
      details: () => client.sendRequest(TemplateDetailsRequest, this.template),
      log: () => client.sendRequest(TemplateLogRequest, this.template),
      reveal: async (location) => void (await reveal(client, location)),
      act: ({ action, name }) => {
        if (ACTIONS.includes(action))
          void commands.executeCommand(`dqrule.${action}`, { root: this.template.root, name });
      },
    };
    const panel = openPage(this.context, { name: "template", title: "Template", api, preserveFocus: true });
    panel.onDidChangeViewState(() => this.refresh());
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }
}
