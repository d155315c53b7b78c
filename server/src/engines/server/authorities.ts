import { existsSync, readFileSync } from "node:fs";
import tls from "node:tls";

/** Where Debian, Red Hat, SUSE, and Alpine or macOS keep OpenSSL's bundle. */
const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** The authorities that this machine trusts. By itself, Node knows only a list of public ones that it carries. */
export function systemAuthorities(): string {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const files = [SSL_CERT_FILE || BUNDLES.find(existsSync), NODE_EXTRA_CA_CERTS];
  const inFiles = files.flatMap((path) => (path && existsSync(path) ? readFileSync(path, "utf8") : []));
  // From version 22.15, Node can also read the stores of Windows and macOS.
  const { getCACertificates } = tls as { getCACertificates?: (store: "system") => string[] };
  return [...tls.rootCertificates, ...(getCACertificates?.("system") ?? []), ...inFiles].join("\n");
}
