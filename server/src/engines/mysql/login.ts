import { createHash } from "node:crypto";
import { authPlugins, type AuthPlugin, type ConnectionOptions } from "mysql2";

export interface LoginTrust {
  /** TLS is on because the URL asks for it. */
  readonly isSecured: boolean;
  /** Whoever answers may be given the password, encrypted with a key of their own choosing. */
  readonly trustsAnyKey: boolean;
}

export const NEEDS_TRUSTED_KEY = "PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED";

const SEND_THE_PASSWORD = Buffer.from([4]);

function withhold(): never {
  throw Object.assign(new Error("The server's key is not trusted."), { code: NEEDS_TRUSTED_KEY });
}

/** The ways to log in. The password itself goes only where the URL lets it; a proof of it goes anywhere. */
export function loginOptions(password: string | undefined, { isSecured, trustsAnyKey }: LoginTrust): ConnectionOptions {
  const client_ed25519: AuthPlugin = () => (challenge) => signEd25519(password ?? "", challenge);
  // mysql2 takes any TLS for secure, even one that was merely on offer and whose certificate nobody checked.
  const withholding: Record<string, AuthPlugin> = {
    caching_sha2_password(context) {
      const answer = authPlugins.caching_sha2_password({})(context);
      return (packet) => (packet.equals(SEND_THE_PASSWORD) ? withhold() : (answer(packet) as Buffer | null));
    },
    sha256_password: () => withhold,
  };
  return {
    password,
    enableCleartextPlugin: isSecured,
    allowPublicKeyRetrieval: trustsAnyKey,
    authPlugins: { client_ed25519, ...(isSecured || trustsAnyKey ? {} : withholding) },
  };
}

/** Ed25519, but MariaDB expands the password where the standard expands a seed of 32 bytes, so Node's will not do. */
async function signEd25519(password: string, challenge: Buffer): Promise<Buffer> {
  const { BASE, Fn } = (await import("@noble/curves/ed25519.js")).ed25519.Point;
  const hash = (...parts: Uint8Array[]): Buffer => createHash("sha512").update(Buffer.concat(parts)).digest();
  const littleEndian = (bytes: Uint8Array): bigint => BigInt(`0x${Buffer.from(bytes).reverse().toString("hex")}`);
  const expanded = hash(Buffer.from(password));
  const secret = Fn.create((littleEndian(expanded.subarray(0, 32)) & (2n ** 254n - 8n)) | (2n ** 254n));
  const nonce = Fn.create(littleEndian(hash(expanded.subarray(32), challenge)));
  const commitment = BASE.multiply(nonce).toBytes();
  const digest = littleEndian(hash(commitment, BASE.multiply(secret).toBytes(), challenge));
  return Buffer.concat([commitment, Fn.toBytes(Fn.create(nonce + digest * secret))]);
}
