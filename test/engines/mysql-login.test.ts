import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type AddressInfo, type Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { TestProject } from "../support/project";
import { firstCell, PASSWORD } from "./private-server";
import { failure } from "./support";

const TLS_FLAG = 0x800;
const SCRAMBLE = "12345678901234567890";
const GREETING = `\x0a8.0.0\0\x01\0\0\0${SCRAMBLE.slice(0, 8)}\0\xff\xff\x2d\x02\0\xff\0\x15${"\0".repeat(10)}${SCRAMBLE.slice(8)}\0mysql_native_password\0`;
const ACCESS_DENIED = "\xff\x15\x04#28000Access denied";

async function readPacket(socket: Socket): Promise<{ number: number; body: Buffer }> {
  const read = async (length: number): Promise<Buffer> =>
    socket.read(length) ?? once(socket, "readable").then(() => read(length));
  const header = await read(4);
  return { number: header.readUInt8(3), body: await read(header.readUIntLE(0, 3)) };
}

function writePacket(socket: Socket, number: number, body: string): void {
  socket.write(Buffer.from(`${String.fromCharCode(body.length, 0, 0, number)}${body}`, "latin1"));
}

// IAM, LDAP and MySQL 8 are not among the test servers. This stand-in asks for a login as they do, and refuses it.
describe("a MySQL server that wants the password itself", () => {
  let method: string;
  let heard: string;
  let files: { certificate: string; key: string };

  async function serve(raw: Socket): Promise<void> {
    let socket = raw.on("error", () => {});
    writePacket(socket, 0, GREETING);
    let packet = await readPacket(socket);
    if (packet.body.readUInt16LE() & TLS_FLAG) {
      socket = new TLSSocket(raw, {
        isServer: true,
        cert: readFileSync(files.certificate),
        key: readFileSync(files.key),
      });
      packet = await readPacket(socket.on("error", () => {}));
    }
    for (const request of [
      `\xfe${method}\0${SCRAMBLE}\0`,
      ...(method === "caching_sha2_password" ? ["\x01\x04"] : []),
    ]) {
      writePacket(socket, packet.number + 1, request);
      packet = await readPacket(socket);
      heard += packet.body.toString();
    }
    writePacket(socket, packet.number + 1, ACCESS_DENIED);
    socket.end();
  }
  const server = createServer((socket) => void serve(socket).catch(() => socket.destroy()));

  function logIn(search: string) {
    heard = "";
    const url = `mysql://dq@127.0.0.1:${(server.address() as AddressInfo).port}?allowPublicKeyRetrieval=false&${search}`;
    return firstCell({ type: "mysql", url, password: PASSWORD, timeoutMs: 50_000 }, "SELECT 1");
  }

  before(async () => {
    files = (await import("../hosts/servers/shared.mjs")).writeCertificate(new TestProject().root);
    await once(server.listen(0, "127.0.0.1"), "listening");
  });
  after(() => void server.close());

  for (const name of ["mysql_clear_password", "caching_sha2_password", "sha256_password"]) {
    it(`gets it by ${name} only over TLS that the url asks for`, async () => {
      method = name;
      for (const search of ["", "ssl-mode=DISABLED"]) {
        const { message } = await failure(logIn(search), "source");
        assert.ok(!heard.includes(PASSWORD));
        assert.match(message, /set ssl-mode=VERIFY_CA with its authority's PEM file as ssl-ca=/);
      }
      await failure(logIn(`ssl-mode=VERIFY_CA&ssl-ca=${files.certificate}`), "password");
      assert.ok(heard.endsWith(`${PASSWORD}\0`));
    });
  }

  it("is named when it logs in by another method", async () => {
    method = "auth_gssapi_client";
    assert.match(
      (await failure(logIn(""), "source")).message,
      /logs in with auth_gssapi_client, which dqrule does not have/,
    );
  });
});
