import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { LONGEST_TIMER_MS } from "../../base/waiting";
import { EngineError } from "../engine";
import { hostAndPort } from "../server/address";
import { CONNECT_TIMEOUT_MS, connectError, lostError, passwordError } from "../server/network";
import { type Target, TLS_WORDS } from "./target";

/** What gateways in front of Trino answer when they are busy. The protocol says to try again. */
const BUSY = [429, 502, 503, 504];
/** How long a gateway may stay busy. The connection's `timeout` can come first. */
const PATIENCE_MS = 120_000;
const MOST_BROKEN_POLLS = 3;

export interface Call {
  readonly method: "POST" | "GET" | "DELETE";
  readonly path: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
}

/**
 * Talks to the URL's host and no other: it follows no redirect and uses no proxy. This stands in for the trino-client
 * package, which rounds integers past 2^53 and sends the password to whatever address an answer names.
 */
export class Http {
  private readonly agent: http.Agent;

  constructor(private readonly target: Target) {
    const options = { keepAlive: true, timeout: CONNECT_TIMEOUT_MS };
    this.agent = target.tls ? new https.Agent({ ...options, ...target.tls }) : new http.Agent(options);
  }

  /** Gives the body of a successful answer. */
  async fetch(call: Call, signal: AbortSignal): Promise<string> {
    const { address, password } = this.target;
    const giveUpAt = Date.now() + PATIENCE_MS;
    for (let attempt = 1, brokenPolls = 0; ; attempt++) {
      let waitMs = 50 * 2 ** Math.min(attempt - 1, 5);
      try {
        const { response, body } = await this.send(call, signal);
        const status = response.statusCode!;
        if (status === 200) return body;
        if (status === 401) throw passwordError(address, password);
        if (!BUSY.includes(status) || Date.now() > giveUpAt) throw this.statusError(call, response, body);
        waitMs = Math.max(waitMs, retryAfterMs(response.headers["retry-after"]));
      } catch (error) {
        // Asking again for a page gives the same page.
        const canRetry = call.method === "GET" && ++brokenPolls < MOST_BROKEN_POLLS && !signal.aborted;
        if (error instanceof EngineError) throw error;
        if (!canRetry) throw call.method === "GET" ? lostError(address) : connectError(error, address, TLS_WORDS);
      }
      await pause(waitMs, undefined, { signal });
    }
  }

  async send(call: Call, signal: AbortSignal): Promise<{ response: IncomingMessage; body: string }> {
    const { address, headers, tls } = this.target;
    const request = (tls ? https : http).request({
      host: address.host,
      port: address.port,
      method: call.method,
      path: call.path,
      headers: { ...headers, ...call.headers },
      agent: this.agent,
      signal,
    });
    request.on("error", () => {});
    // Only connecting has a limit of its own: a busy gateway may hold a request for long.
    let isSent = false;
    request.on("finish", () => (isSent = true));
    request.on("timeout", () => isSent || request.destroy(new Error("it did not answer")));
    const [response] = (await once(request.end(call.body), "response")) as [IncomingMessage];
    const bytes = await buffer(response);
    return { response, body: (response.headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes).toString() };
  }

  close(): void {
    this.agent.destroy();
  }

  private statusError(call: Call, { statusCode = 0, headers }: IncomingMessage, body: string): EngineError {
    const server = hostAndPort(this.target.address);
    if (statusCode >= 300 && statusCode < 400) {
      return new EngineError("source", `${server} redirects elsewhere. Put the coordinator's own address in the url.`);
    }
    if (call.method === "GET" && (statusCode === 404 || statusCode === 410)) {
      return lostError(this.target.address, "the server no longer knows the query");
    }
    // Trino explains these two in a line of text. Other bodies are a proxy's pages, which can echo our headers.
    const isExplained = [400, 403].includes(statusCode) && /^text\/plain/.test(headers["content-type"] ?? "");
    const reason = isExplained && !/basic /i.test(body) ? `: ${body.split("\n")[0]!.slice(0, 200)}` : ".";
    return new EngineError(
      "source",
      `${server} answered HTTP ${statusCode} ${http.STATUS_CODES[statusCode] ?? ""}${reason}`,
    );
  }
}

/** The header is a number of seconds, or a date. */
function retryAfterMs(header = ""): number {
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Math.min(ms || 0, LONGEST_TIMER_MS);
}
