import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as lsp from "vscode-languageserver-protocol/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import { distPath } from "../../server/src/base/assets";

export interface EditorOptions {
  /** An existing folder to open, in place of a temporary one. */
  root?: string;
  /** The workspace folders, relative to the root. */
  folders?: string[];
  trusted?: boolean;
  /** Whether the editor has a file watcher. */
  watches?: boolean;
  env?: Record<string, string>;
}

/** Polls until `read` gives something truthy. */
export async function until<Value>(read: () => Value | Promise<Value>, what = () => String(read)) {
  for (const deadline = Date.now() + 50_000; Date.now() < deadline; await sleep(10)) {
    const value = await read();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what()}`);
}

/** The built language server over stdio, as an editor drives it. Files go by their path under the root. */
export class Editor {
  readonly connection: lsp.ProtocolConnection;
  private readonly published = new Map<string, lsp.PublishDiagnosticsParams>();
  private readonly opened = new Map<string, TextDocument>();
  readonly logs: string[] = [];

  private constructor(
    readonly root: string,
    readonly server: ChildProcess,
    private readonly options: EditorOptions,
  ) {
    this.connection = lsp.createProtocolConnection(server.stdout!, server.stdin!);
    this.connection.onRequest(lsp.RegistrationRequest.type, () => {});
    this.connection.onNotification(lsp.LogMessageNotification.type, ({ message }) => void this.logs.push(message));
    this.connection.onNotification(lsp.PublishDiagnosticsNotification.type, (params) => {
      this.published.set(params.uri, params);
    });
    this.connection.listen();
  }

  static async start(files: Record<string, string | Uint8Array>, options: EditorOptions = {}) {
    const root = options.root ?? realpathSync(mkdtempSync(join(tmpdir(), "dqrule-lsp-")));
    for (const [file, content] of Object.entries(files)) writeUnder(root, file, content);
    const server = spawn(process.execPath, [distPath("server.js"), "--stdio"], {
      stdio: ["pipe", "pipe", "inherit"],
      env: { ...process.env, ...options.env },
    });
    const editor = new Editor(root, server, options);
    await editor.connection.sendRequest(lsp.InitializeRequest.type, {
      processId: process.pid,
      rootUri: null,
      workspaceFolders: (options.folders ?? ["."]).map((name) => ({ name, uri: editor.uri(name) })),
      initializationOptions: { trusted: options.trusted },
      capabilities: {
        workspace: { workspaceFolders: true, didChangeWatchedFiles: { dynamicRegistration: options.watches ?? true } },
        textDocument: { completion: { completionItem: { snippetSupport: true } } },
      },
    });
    await editor.connection.sendNotification(lsp.InitializedNotification.type, {});
    return editor;
  }

  /** A URI is left as it is. */
  uri(file = ".") {
    return /^[\w-]{2,}:/.test(file) ? file : URI.file(join(this.root, file)).toString();
  }

  /** Opens the file if need be, and gives it this unsaved text. Returns the place of `$0`, which is taken out. */
  async type(file: string, marked = readFileSync(join(this.root, file), "utf8")) {
    const uri = this.uri(file);
    const text = marked.replace("$0", "");
    const version = (this.opened.get(uri)?.version ?? 0) + 1;
    const document = TextDocument.create(uri, "dqrule", version, text);
    this.opened.set(uri, document);
    const textDocument = { uri, version };
    if (version === 1) {
      await this.connection.sendNotification(lsp.DidOpenTextDocumentNotification.type, {
        textDocument: { ...textDocument, languageId: "dqrule", text },
      });
    } else {
      await this.connection.sendNotification(lsp.DidChangeTextDocumentNotification.type, {
        textDocument,
        contentChanges: [{ text }],
      });
    }
    return { textDocument: { uri }, position: document.positionAt(Math.max(0, marked.indexOf("$0"))) };
  }

  async closeFile(file: string) {
    const uri = this.uri(file);
    this.opened.delete(uri);
    await this.connection.sendNotification(lsp.DidCloseTextDocumentNotification.type, { textDocument: { uri } });
  }

  /** Writes a file, or with undefined removes it, and reports that as a watcher would. */
  async changeOnDisk(file: string, content: string | Uint8Array | undefined) {
    if (content === undefined) rmSync(join(this.root, file), { recursive: true });
    else writeUnder(this.root, file, content);
    await this.reportChange(file, content === undefined ? lsp.FileChangeType.Deleted : lsp.FileChangeType.Created);
  }

  async reportChange(file: string, type: lsp.FileChangeType) {
    await this.connection.sendNotification(lsp.DidChangeWatchedFilesNotification.type, {
      changes: [{ uri: this.uri(file), type }],
    });
  }

  /** Waits until the diagnostics of the file's latest text meet the condition. */
  diagnostics(file: string, condition: (found: lsp.Diagnostic[]) => unknown = () => true) {
    const uri = this.uri(file);
    const read = () => {
      const params = this.published.get(uri);
      const isCurrent = params && params.version === this.opened.get(uri)?.version;
      return isCurrent && condition(params.diagnostics) ? params.diagnostics : undefined;
    };
    return until(read, () => `${condition} on ${JSON.stringify(this.published.get(uri))}`);
  }

  /** The text of an open file with these edits made. */
  edited(file: string, edits: lsp.TextEdit[]) {
    return TextDocument.applyEdits(this.opened.get(this.uri(file))!, edits);
  }

  async close() {
    const exited = once(this.server, "exit");
    await this.connection.sendRequest(lsp.ShutdownRequest.type);
    await this.connection.sendNotification(lsp.ExitNotification.type);
    await exited;
    this.connection.dispose();
    if (!this.options.root) rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

function writeUnder(root: string, file: string, content: string | Uint8Array) {
  mkdirSync(dirname(join(root, file)), { recursive: true });
  writeFileSync(join(root, file), content);
}
