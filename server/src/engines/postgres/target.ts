import { Client } from "pg";
import { postgres } from "../../dialects/postgres";
import type { ServerSpec } from "../engine";
import {
  badUrl,
  choice,
  fileParameter,
  limitParameter,
  parseAddress,
  type Address,
  type UrlForm,
} from "../server/address";
import { systemAuthorities } from "../server/authorities";
import { CONNECT_TIMEOUT_MS, passwordError } from "../server/network";
import type { TlsWords, Verification } from "../server/tls";
import { tlsMode, Transports, type TlsMode, type Transport } from "../server/transports";
import { requireChannelBinding } from "./channel-binding";

const FORM: UrlForm = {
  example: "postgres://user@host:5432/database",
  ports: postgres.address.ports,
  pathParts: 1,
  parameters: "sslmode sslrootcert sslcert sslkey ssl channel_binding application_name connect_timeout".split(" "),
};

// As in pg, and unlike libpq, `require` verifies.
const SSL_MODES: Record<string, TlsMode> = {
  disable: "off",
  allow: "allow",
  prefer: "prefer",
  "no-verify": "none",
  require: "full",
  "verify-ca": "authority",
  "verify-full": "full",
};
const SSL_VALUES: Record<string, Verification> = {
  true: "full",
  1: "full",
  false: "off",
  0: "off",
  "no-verify": "none",
};

export const TLS_WORDS: TlsWords = {
  root: "sslrootcert",
  authorityOnly: "sslmode=verify-ca",
  noChecks: "sslmode=no-verify",
};

export interface Target {
  readonly address: Address;
  readonly transports: Transports;
  newClient(transport: Transport): Client;
}

export function readTarget(spec: ServerSpec): Target {
  const address = parseAddress(spec.url, FORM);
  const { host, port, user, path, parameters } = address;
  const binding = choice(address, "channel_binding", { disable: "off", prefer: "prefer", require: "require" } as const);
  const transports = readTransports(address, spec, binding === "require");
  const connectionTimeoutMillis = limitParameter(address, "connect_timeout", 1000) ?? CONNECT_TIMEOUT_MS;

  // pg fills whatever is left out from PGHOST, PGPASSWORD, ~/.pgpass and so on, so nothing is left out.
  function newClient(ssl: Transport): Client {
    const client = new Client({
      host,
      port,
      user,
      database: path[0] ?? user,
      password: () => spec.password || Promise.reject(passwordError(address, undefined)),
      ssl: ssl ? { ...ssl } : false,
      sslnegotiation: "postgres",
      enableChannelBinding: ssl !== undefined && binding !== "off",
      application_name: parameters.application_name || "dqrule",
      connectionTimeoutMillis,
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
    });
    const { connectionParameters } = client as unknown as { connectionParameters: object };
    Object.assign(connectionParameters, { options: undefined, replication: undefined });
    if (binding === "require") requireChannelBinding(client, address);
    return client;
  }
  return { address, transports, newClient };
}

function readTransports(address: Address, spec: ServerSpec, mustBind: boolean): Transports {
  const mode = tlsMode(choice(address, "sslmode", SSL_MODES), choice(address, "ssl", SSL_VALUES));
  if (mustBind && mode === "off") throw badUrl("has channel_binding=require, which needs TLS, and turns TLS off.");
  const usesSystemRoots = address.parameters.sslrootcert === "system";
  if (usesSystemRoots && mode === "authority") {
    throw badUrl("skips the host name check with sslrootcert=system, so any public certificate would do.");
  }
  const files = {
    ca: usesSystemRoots ? systemAuthorities() : fileParameter(address, "sslrootcert", spec),
    cert: fileParameter(address, "sslcert", spec),
    key: fileParameter(address, "sslkey", spec),
  };
  const asWritten = new Transports(mode, files);
  if (asWritten.isNegotiated && mustBind) return new Transports("none", files);
  // PostgreSQL has no TLS on a Unix socket.
  return asWritten.isNegotiated && address.host.startsWith("/") ? new Transports("off", files) : asWritten;
}
