import type * as lsp from "vscode-languageserver";
import type { Connection } from "../../language/model/types";
import { type Login, PasswordRequest } from "../../protocol/sources";
import type { Workspace } from "../editor";

const DEFAULT_PORTS: Readonly<Record<string, number>> = {
  "postgres:": 5432,
  "postgresql:": 5432,
  "mysql:": 3306,
  "mariadb:": 3306,
  "http:": 80,
  "https:": 443,
};

/**
 * Where a connection's password would go, when the editor is the one to give it. The engines refuse the URL parameters
 * that could send it anywhere else.
 */
export function loginOf({ url, password }: Connection): Login | undefined {
  if (url === undefined || password()) return undefined;
  const { protocol, hostname, port, username, pathname } = new URL(url);
  return {
    host: hostname.toLowerCase(),
    port: Number(port || DEFAULT_PORTS[protocol]),
    user: username,
    database: pathname.split("/").find(Boolean) ?? "",
  };
}

export function registerPasswords(editor: lsp.Connection, workspace: Workspace): void {
  workspace.askPassword = async (project, connection, need) => {
    const login = loginOf(connection);
    if (!login) return undefined;
    // Another editor does not know this request.
    const given = await editor
      .sendRequest(PasswordRequest, { connection: connection.name, login, ...need })
      .catch(() => null);
    if (given && !need.inBackground)
      project.catalogs.refresh((owner) => "url" in owner && owner.url === connection.url);
    return given?.password;
  };
}
