import { createSecureContext, type ConnectionOptions } from "node:tls";
import { badUrl } from "./address";

/** `authority` checks who signed the certificate, and `full` also the host that it names. */
export type Verification = "off" | "none" | "authority" | "full";

export type TlsFiles = Pick<ConnectionOptions, "ca" | "cert" | "key">;

/** How one engine's URL spells each choice, for advice. */
export interface TlsWords {
  readonly root: string;
  readonly authorityOnly: string;
  readonly noChecks: string;
}

export function tlsOptions(verification: Verification, files: TlsFiles): ConnectionOptions | undefined {
  if (verification === "off") return undefined;
  if (verification === "authority" && !files.ca) {
    throw badUrl("skips the host name check but names no root certificate, so any public certificate would do.");
  }
  if (files.cert || files.key) checkIdentity(files);
  const options = { ...files, rejectUnauthorized: verification !== "none" };
  return verification === "full" ? options : { ...options, checkServerIdentity: () => undefined };
}

/** A driver would only meet this in mid-handshake, and pass on OpenSSL's words. */
function checkIdentity({ cert, key }: TlsFiles): void {
  const unusable = badUrl("needs both a client certificate and its own key, with no passphrase.");
  if (!cert || !key) throw unusable;
  try {
    createSecureContext({ cert, key });
  } catch {
    throw unusable;
  }
}
