import { mkdirSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Engine, EngineSpec, RowBatch } from "../engine";
import { openEngine } from "../open";
import { GRACE_MS, type FromChild, type ToChild } from "./messages";
import { failed, type Request, type Step } from "./remote";

interface Call {
  readonly controller: AbortController;
  batches?: AsyncIterator<RowBatch>;
  answered?: Promise<void>;
}

const calls = new Map<number, Call>();
let opened: Promise<Engine> | undefined;
let scratchFolder: string | undefined;

function send(message: FromChild): void {
  if (process.connected) process.send!(message, () => undefined);
}

async function open(spec: EngineSpec, scratch: string | undefined): Promise<Engine> {
  try {
    if (scratch) {
      mkdirSync(scratch, { mode: 0o700 });
      scratchFolder = process.env.TMPDIR = process.env.TEMP = scratch;
    }
    return await openEngine(spec);
  } finally {
    send({ type: "ready" });
  }
}

async function answer(call: Call, request: Request): Promise<unknown> {
  const engine = await opened!;
  const { signal } = call.controller;
  if (request.call === "catalog") return engine.catalog(request.only, signal);
  if (request.call !== "next") {
    const options = { signal, settings: request.settings, asWritten: request.asWritten };
    if (request.call === "describe") return engine.describe(request.sql, options);
    call.batches = engine.query(request.sql, options)[Symbol.asyncIterator]();
  }
  const next = await call.batches!.next();
  return (next.done ? { done: true } : { done: false, batch: next.value }) satisfies Step;
}

function ask(line: number, request: Request): void {
  const call = calls.get(line) ?? { controller: new AbortController() };
  calls.set(line, call);
  call.answered = answer(call, request)
    .then((value) => ({ value }), failed)
    .then((reply) => send({ type: "reply", line, reply }));
}

async function hangUp(line: number): Promise<void> {
  const call = calls.get(line);
  calls.delete(line);
  call?.controller.abort();
  await call?.answered;
  await call?.batches?.return?.().catch(() => undefined);
  send({ type: "hungUp", line });
}

/** The channel closes when the parent asks, and also when it dies. Engines work on other threads, so this one hears. */
async function leave(): Promise<void> {
  for (const call of calls.values()) call.controller.abort();
  await Promise.race([opened?.then((engine) => engine.close()), sleep(GRACE_MS / 2)]).catch(() => undefined);
  try {
    if (scratchFolder) rmSync(scratchFolder, { recursive: true, force: true });
  } finally {
    // An ordinary exit would wait for a native thread that is still at work.
    process.kill(process.pid, "SIGKILL");
  }
}

process.on("message", (message: ToChild) => {
  if (message.type === "open") (opened = open(message.spec, message.scratch)).catch(() => undefined);
  else if (message.type === "ask") ask(message.line, message.request);
  else void hangUp(message.line);
});
process.on("disconnect", () => void leave());
// Ctrl-C in a terminal reaches the whole process group, and what it means is for the parent to say.
process.on("SIGINT", () => undefined);
