import { createConnection, type ConnectionOptions } from "mysql2";
import { connect } from "node:net";
import { mysql } from "../../dialects/mysql";
import type { ServerSpec } from "../engine";
import { choice, fileParameter, limitParameter, parseAddress, type Address, type UrlForm } from "../server/address";
import { CONNECT_TIMEOUT_MS } from "../server/network";
import type { TlsWords, Verification } from "../server/tls";
import { tlsMode, Transports, type TlsMode, type Transport } from "../server/transports";
import type { Link } from "./link";
import { loginOptions } from "./login";

const FORM: UrlForm = {
  example: "mysql://user@host:3306/database",
  ports: mysql.address.ports,
  pathParts: 1,
  parameters: "ssl ssl-mode ssl-ca ssl-cert ssl-key allowPublicKeyRetrieval connectTimeout".split(" "),
};

const SSL_MODES: Record<string, TlsMode> = {
  DISABLED: "off",
  NO_VERIFY: "none",
  PREFERRED: "prefer",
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

export const TLS_WORDS: TlsWords = {
  root: "ssl-ca",
  authorityOnly: "ssl-mode=VERIFY_CA",
  noChecks: "ssl-mode=NO_VERIFY",
};

export interface Target {
  readonly address: Address;
  readonly database: string | undefined;
  readonly transports: Transports;
  /** `peer` picks one of the servers that the host's name stands for. */
  connect(transport: Transport, peer?: string): Link;
}

export function readTarget(spec: ServerSpec): Target {
  const address = parseAddress(spec.url, FORM);
  const { host, port, user, path } = address;
  const database = spec.schema ?? path[0];
  const mode = tlsMode(choice(address, "ssl-mode", SSL_MODES), choice(address, "ssl", SSL_VALUES));
  const transports = new Transports(mode, {
    ca: fileParameter(address, "ssl-ca", spec),
    cert: fileParameter(address, "ssl-cert", spec),
    key: fileParameter(address, "ssl-key", spec),
  });
  const options: ConnectionOptions = {
    host,
    port,
    user,
    database,
    ...loginOptions(spec.password, {
      isSecured: mode !== "off" && !transports.isNegotiated,
      trustsAnyKey: choice(address, "allowPublicKeyRetrieval", { true: true, false: false }) ?? LOOPBACK.test(host),
    }),
    connectTimeout: limitParameter(address, "connectTimeout", 1) ?? CONNECT_TIMEOUT_MS,
    connectAttributes: { program_name: "dqrule" },
    flags: ["-LOCAL_FILES", "-IGNORE_SPACE"],
    pipelining: true,
    rowsAsArray: true,
    trace: false,
  };
  return {
    address,
    database,
    transports,
    connect(tls, peer = host) {
      // mysql2 checks the host's name only when asked to.
      const ssl = tls && ({ ...tls, verifyIdentity: !tls.checkServerIdentity } as ConnectionOptions["ssl"]);
      const socket = connect({ host: peer, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000 });
      // mysql2 gives TLS no name for an IP address, and Node then checks the certificate against this, else `localhost`.
      Object.assign(socket, { _host: host });
      return { socket, connection: createConnection({ ...options, ssl, stream: socket }) };
    },
  };
}
