import type { Client } from "pg";
import { EngineError } from "../engine";
import { hostAndPort, type Address } from "../server/address";

/** pg binds a login to the TLS channel when it can. This ends any other login, before the password is sent. */
export function requireChannelBinding({ connection }: Client, address: Address): void {
  const refuse = (): void => {
    const reason = "it does not log in with channel binding (SCRAM over TLS), and the url has channel_binding=require";
    connection.stream.destroy();
    connection.emit("error", new EngineError("source", `Cannot connect to ${hostAndPort(address)}: ${reason}.`));
  };
  let isOffered = false;
  let isBound = false;
  connection.on("authenticationCleartextPassword", refuse);
  connection.on("authenticationMD5Password", refuse);
  connection.on("authenticationSASL", ({ mechanisms }: { mechanisms: readonly string[] }) => {
    isOffered = mechanisms.includes("SCRAM-SHA-256-PLUS");
    if (!isOffered) refuse();
  });
  connection.on("authenticationSASLFinal", () => (isBound = isOffered));
  connection.on("readyForQuery", () => isBound || refuse());
}
