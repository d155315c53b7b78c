import { type SecretStorage, window } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { type Login, type PasswordParams, PasswordRequest } from "../../../server/src/protocol/sources";
import { reporting, withoutLinks } from "../shared/messages";

/** Passwords in VS Code's secret storage. Each is filed under where it goes, so an edited URL finds none. */
export class Passwords {
  /** A second input box would close the first. */
  private prompts: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly secrets: SecretStorage,
    client: LanguageClient,
  ) {
    // The server takes a failure for no password, so one of the secret storage is said here.
    const find = reporting((params: PasswordParams) => this.find(params));
    client.onRequest(PasswordRequest, async (params) => {
      const password = await find(params);
      return password ? { password } : null;
    });
  }

  /** Asks the user, and keeps the answer. */
  ask(connection: string, login: Login, wasRefused = false): Promise<string | undefined> {
    const { host, port, user, database } = login;
    const prompt = async (): Promise<string | undefined> => {
      const password = await window.showInputBox({
        title: `Password for ${connection}`,
        prompt: withoutLinks(
          `${wasRefused ? "The last one was refused. " : ""}For ${user && `${user}@`}${host}:${port}/${database}, kept in secret storage.`,
        ),
        password: true,
        ignoreFocusOut: true,
      });
      if (password) await this.store(login, password);
      return password;
    };
    return (this.prompts = this.prompts.then(prompt, prompt));
  }

  async store(login: Login, password: string): Promise<void> {
    await this.secrets.store(keyOf(login), password);
  }

  async forget(login: Login): Promise<void> {
    await this.secrets.delete(keyOf(login));
  }

  private async find({ connection, login, wasRefused, inBackground }: PasswordParams): Promise<string | undefined> {
    const stored = await this.secrets.get(keyOf(login));
    if (inBackground || (stored && !wasRefused)) return stored;
    // Sending a wrong one again at each start could lock the account.
    await this.forget(login);
    return this.ask(connection, login, wasRefused);
  }
}

function keyOf({ host, port, user, database }: Login): string {
  return `password ${JSON.stringify([host, port, user, database])}`;
}
