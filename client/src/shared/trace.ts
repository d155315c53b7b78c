import type { LogOutputChannel } from "vscode";

const PASSWORD = /("password":\s*)"(?:[^"\\]|\\.)*"/g;

/** The same channel, for the trace of the messages to and from the server, less the passwords that some of them carry. */
export function withoutPasswords(channel: LogOutputChannel): LogOutputChannel {
  const trace = (message: string): void => channel.trace(message.replace(PASSWORD, '$1"…"'));
  return Object.create(channel, { trace: { value: trace } }) as LogOutputChannel;
}
