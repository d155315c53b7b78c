import type { ConnectionOptions } from "node:tls";
import { badUrl } from "./address";
import { tlsOptions, type TlsFiles, type Verification } from "./tls";

/** `prefer` and `allow` take the server as it is, trying unchecked TLS first or last. */
export type TlsMode = Verification | "prefer" | "allow";

/** The mode of a URL that may have both its engine's own parameter and the drivers' `ssl`. */
export function tlsMode(own: TlsMode | undefined, ssl: Verification | undefined): TlsMode {
  if (own && ssl && (own === "off") !== (ssl === "off")) throw badUrl("turns TLS both on and off.");
  return (own === "prefer" || own === "allow" ? (ssl ?? own) : (own ?? ssl)) ?? "prefer";
}

/** Undefined is plain text. */
export type Transport = ConnectionOptions | undefined;

/** The ways to reach a server that a URL permits. */
export class Transports {
  /** Whether the URL leaves it to the server to have TLS or not. */
  readonly isNegotiated: boolean;
  private order: readonly Transport[];

  constructor(mode: TlsMode, files: TlsFiles) {
    const isOpen = mode === "prefer" || mode === "allow";
    // Naming a certificate turns TLS on, with its checks.
    this.isNegotiated = isOpen && !Object.values(files).some(Boolean);
    if (!this.isNegotiated) {
      this.order = [tlsOptions(isOpen ? "full" : mode, files)];
      return;
    }
    const unchecked = tlsOptions("none", files);
    this.order = mode === "prefer" ? [unchecked, undefined] : [undefined, unchecked];
  }

  /** Gives each attempt's error, or none once one has worked. That one comes first from then on. */
  async tryEach(
    connect: (transport: Transport) => Promise<void>,
    mayTryAnother: (error: unknown) => boolean,
  ): Promise<unknown[]> {
    const errors: unknown[] = [];
    for (const transport of this.order) {
      try {
        await connect(transport);
        this.order = [transport, ...this.order.filter((other) => other !== transport)];
        return [];
      } catch (error) {
        if (!mayTryAnother(error)) return [error];
        errors.push(error);
      }
    }
    return errors;
  }
}
