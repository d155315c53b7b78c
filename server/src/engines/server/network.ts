import { messageOf } from "../../text/prose";
import { EngineError } from "../engine";
import { hostAndPort, type Address } from "./address";

export const CONNECT_TIMEOUT_MS = 10_000;

const REASONS: Readonly<Partial<Record<string, string>>> = {
  ECONNREFUSED: "nothing is listening on that port",
  ENOTFOUND: "no host has that name",
  EAI_AGAIN: "the host's name could not be looked up",
  ETIMEDOUT: "it did not answer",
  EHOSTUNREACH: "the host cannot be reached",
  ENETUNREACH: "the network cannot be reached",
  ECONNRESET: "it closed the connection",
  EPIPE: "it closed the connection",
  EPROTO: "it does not speak TLS on that port",
};

/** `rootParameter` is this engine's URL parameter for a root certificate. */
export function connectError(error: unknown, address: Address, rootParameter: string): EngineError {
  if (error instanceof EngineError) return error;
  const message = messageOf(error).trim().replace(/\.$/, "");
  // OpenSSL puts its reason between an address and a path in its own source.
  const plain = message.replace(/^.*:SSL routines:[^:]*:([^:]+).*/s, "TLS failed ($1)");
  let reason = REASONS[(error as NodeJS.ErrnoException).code ?? ""] ?? plain;
  // pg gives this no code.
  if (message === "timeout expired") reason = REASONS.ETIMEDOUT!;
  else if (message.includes("does not match certificate")) reason = "its certificate is for another host name";
  else if (/self.signed|issuer cert|verify the first cert/.test(message)) {
    reason = `its certificate is not trusted (${message}). Name the root certificate's file with ${rootParameter} in the url`;
  }
  return new EngineError("source", `Cannot connect to ${hostAndPort(address)}: ${reason}.`);
}

export function passwordError(address: Address, password: string | undefined): EngineError {
  const problem = password ? "refused the password" : "needs a password";
  return new EngineError("password", `${hostAndPort(address)} ${problem} for the user ${address.user}.`);
}

export function lostError(address: Address, reason?: string): EngineError {
  return new EngineError("source", `The connection to ${hostAndPort(address)} was lost${reason ? `: ${reason}` : ""}.`);
}
