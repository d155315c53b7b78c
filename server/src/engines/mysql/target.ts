import { createConnection, type Connection, type ConnectionOptions } from "mysql2";
import { connect, type Socket } from "node:net";
import type { ServerSpec } from "../engine";
import { choice, fileParameter, parseAddress, type Address, type UrlForm } from "../server/address";
import { CONNECT_TIMEOUT_MS } from "../server/network";
import { tlsOptions, type Verification } from "../server/tls";

const FORM: UrlForm = {
  example: "mysql://user@host:3306/database",
  ports: { mysql: 3306, mariadb: 3306 },
  pathParts: 1,
  parameters: "ssl ssl-mode ssl-ca ssl-cert ssl-key allowPublicKeyRetrieval connectTimeout".split(" "),
};

const SSL_MODES: Record<string, Verification> = {
  DISABLED: "off",
  NO_VERIFY: "none",
  PREFERRED: "full",
  REQUIRED: "full",
  VERIFY_CA: "authority",
  VERIFY_IDENTITY: "full",
};

/** mysql2 takes JSON here. */
const SSL_VALUES: Record<string, Verification> = {
  true: "full",
  false: "off",
  "{}": "full",
  '{"rejectUnauthorized":true}': "full",
  '{"rejectUnauthorized":false}': "none",
};

const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/i;

export interface Link {
  readonly connection: Connection;
  readonly socket: Socket;
}

export interface Target {
  readonly address: Address;
  readonly database: string | undefined;
  /** `peer` picks one of the servers that the host's name stands for. */
  connect(peer?: string): Link;
}

export function readTarget(spec: ServerSpec): Target {
  const address = parseAddress(spec.url, FORM);
  const { host, port, user, path, parameters } = address;
  const database = spec.schema ?? path[0];
  const tls = tlsOptions(choice(address, "ssl-mode", SSL_MODES) ?? choice(address, "ssl", SSL_VALUES), {
    ca: fileParameter(address, "ssl-ca", spec),
    cert: fileParameter(address, "ssl-cert", spec),
    key: fileParameter(address, "ssl-key", spec),
  });
  const options: ConnectionOptions = {
    host,
    port,
    user,
    database,
    password: spec.password,
    // mysql2 checks the host's name only when asked to.
    ssl: tls && ({ ...tls, verifyIdentity: !tls.checkServerIdentity } as ConnectionOptions["ssl"]),
    // With no TLS, MySQL 8 encrypts the password with a key that it sends, and that anyone on the way could replace.
    allowPublicKeyRetrieval:
      choice(address, "allowPublicKeyRetrieval", { true: true, false: false }) ?? LOOPBACK.test(host),
    connectTimeout: Number(parameters.connectTimeout) || CONNECT_TIMEOUT_MS,
    connectAttributes: { program_name: "dqrule" },
    flags: ["-LOCAL_FILES", "-IGNORE_SPACE"],
    pipelining: true,
    rowsAsArray: true,
    trace: false,
  };
  return {
    address,
    database,
    connect(peer = host) {
      const socket = connect({ host: peer, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000 });
      // mysql2 gives TLS no name for an IP address, and Node then checks the certificate against this, else `localhost`.
      Object.assign(socket, { _host: host });
      return { socket, connection: createConnection({ ...options, stream: socket }) };
    },
  };
}
