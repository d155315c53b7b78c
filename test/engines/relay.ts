import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

/** A loopback TCP relay in front of a real server, to break the link in the ways that networks do. */
export class Relay {
  port = 0;
  connections = 0;
  bytesFromServer = 0;
  private readonly targetPorts: readonly number[];
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((client) => {
    const upstream = connect(this.targetPorts[this.connections++ % this.targetPorts.length]!, "127.0.0.1");
    upstream.on("data", (bytes) => (this.bytesFromServer += bytes.length));
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      this.sockets.add(from.setNoDelay());
      from.pipe(to);
      from.on("error", () => to.destroy()).on("close", () => this.sockets.delete(from));
      // The pipe leaves the other end paused, where a last TLS record would keep it from ever closing.
      from.on("close", () => setImmediate(() => to.resume()));
    }
  });

  /** With several ports it is a balancer, and deals connections to them in turn. */
  constructor(...targetPorts: number[]) {
    this.targetPorts = targetPorts;
  }

  get openLinks(): number {
    return Math.ceil(this.sockets.size / 2);
  }

  async start(): Promise<this> {
    await once(this.server.listen(this.port, "127.0.0.1"), "listening");
    this.port = (this.server.address() as AddressInfo).port;
    return this;
  }

  cut(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  async stop(): Promise<void> {
    if (!this.server.listening) return;
    this.server.close();
    this.cut();
    await once(this.server, "close");
  }
}
