import { Client } from "pg";
import type { ServerSpec } from "../engine";
import { choice, fileParameter, parseAddress, type Address, type UrlForm } from "../server/address";
import { CONNECT_TIMEOUT_MS, passwordError } from "../server/network";
import { tlsOptions, type Verification } from "../server/tls";

const FORM: UrlForm = {
  example: "postgres://user@host:5432/database",
  ports: { postgres: 5432, postgresql: 5432 },
  pathParts: 1,
  parameters: "sslmode sslrootcert sslcert sslkey ssl channel_binding application_name connect_timeout".split(" "),
};

// As in pg, and unlike libpq, `prefer` and `require` verify.
const SSL_MODES: Record<string, Verification> = {
  disable: "off",
  "no-verify": "none",
  prefer: "full",
  require: "full",
  "verify-ca": "authority",
  "verify-full": "full",
};

export interface Target {
  readonly address: Address;
  newClient(): Client;
}

export function readTarget(spec: ServerSpec): Target {
  const address = parseAddress(spec.url, FORM);
  const { host, port, user, path, parameters } = address;
  const usesSystemRoots = parameters.sslrootcert === "system";
  const verification =
    choice(address, "sslmode", SSL_MODES) ??
    choice<Verification>(address, "ssl", { true: "full", 1: "full", false: "off", 0: "off", "no-verify": "none" }) ??
    (usesSystemRoots ? "full" : undefined);
  const ssl = tlsOptions(verification, {
    ca: usesSystemRoots ? undefined : fileParameter(address, "sslrootcert", spec),
    cert: fileParameter(address, "sslcert", spec),
    key: fileParameter(address, "sslkey", spec),
  });

  // pg fills whatever is left out from PGHOST, PGPASSWORD, ~/.pgpass and so on, so nothing is left out.
  function newClient(): Client {
    const client = new Client({
      host,
      port,
      user,
      database: path[0] ?? user,
      password: () => spec.password || Promise.reject(passwordError(address, undefined)),
      ssl: ssl ? { ...ssl } : false,
      sslnegotiation: "postgres",
      enableChannelBinding: ssl !== undefined && parameters.channel_binding !== "disable",
      application_name: parameters.application_name || "dqrule",
      connectionTimeoutMillis: Number(parameters.connect_timeout) * 1000 || CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
    });
    const { connectionParameters } = client as unknown as { connectionParameters: object };
    Object.assign(connectionParameters, { options: undefined, replication: undefined });
    return client;
  }
  return { address, newClient };
}
