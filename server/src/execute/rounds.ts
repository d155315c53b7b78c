import { settle, type Settled, unwrap } from "../base/settled";
import { cached } from "../base/text/groups";
import { EngineError } from "../engines/engine";
import type { FileBatch } from "../plan/file-counts";
import { type Plan, planOf, requestsOf, type Step } from "../plan/plan";
import type { Answers, Queries, Request, RequestQueue, ScanRequest } from "../plan/requests";
import { Pending, start, type Waitable, type Work } from "../plan/work";
import { executeScan } from "./scans";

/**
 * Carries out one dataset's work. All that the work has asked for becomes a plan, and its steps start. When a step ends,
 * the work that waited for it goes on, and what that asks for is the next round.
 */
export class Rounds implements RequestQueue {
  private asked: Request[] = [];
  private readonly answers = new WeakMap<Request, Pending<unknown>>();
  /** The first scan that was asked with each key. Later ones get its answer. */
  private readonly scans = new Map<Queries, Map<string, Request>>();
  private readonly running = new Set<Promise<void>>();
  /** Set while a plan is only being shown. */
  private planned: Step[] | undefined;

  ask<Answer>(request: Request): Pending<Answer> {
    const first = request.kind === "scan" ? this.firstLike(request) : request;
    for (const asker of request.askers) first.askers.add(asker);
    if (!this.answers.has(first)) this.asked.push(first);
    return cached(this.answers, first, () => new Pending()) as Pending<Answer>;
  }

  lookUp<Answer>(perform: () => Promise<Answer>): Pending<Answer> {
    return this.ask({ kind: "job", purpose: "look-up", sql: [], askers: new Set(), prepares: true, perform });
  }

  async complete<Result>(work: Waitable<Result>): Promise<Result> {
    const result = start(work);
    this.nextRound();
    return unwrap(await new Promise<Settled<Result>>((resolve) => result.whenSettled(resolve)));
  }

  /** The steps that `complete` would start before any rule has a value. Only those that prepare others are carried out. */
  async planOnly(work: Work<unknown>): Promise<Step[]> {
    const steps = (this.planned = []);
    start(work);
    this.nextRound();
    while (this.running.size > 0) await Promise.all(this.running);
    return steps;
  }

  private firstLike(scan: ScanRequest): Request {
    const byKey = cached(this.scans, scan.queries, () => new Map());
    return cached(byKey, scan.key, () => scan);
  }

  private nextRound(): void {
    const requests = this.asked;
    this.asked = [];
    let plan: Plan;
    try {
      plan = planOf(requests);
    } catch (error) {
      return this.deliver(requests.map((request) => [request, { error }]));
    }
    for (const step of plan) {
      this.planned?.push(step);
      if (this.planned && !requestsOf(step).some(({ prepares }) => prepares)) continue;
      const execution = this.execute(step)
        .catch((error: unknown) => this.deliver(requestsOf(step).map((request) => [request, { error }])))
        .finally(() => this.running.delete(execution));
      this.running.add(execution);
    }
  }

  private async execute(step: Step): Promise<void> {
    if (step.kind === "scan") await executeScan(step, (answers) => this.deliver(answers));
    else if (step.kind === "job") this.deliver([[step, { value: await step.perform() }]]);
    else this.deliver(await countInFile(step));
  }

  private deliver(answers: Answers): void {
    for (const [request, answer] of answers) this.answers.get(request)?.settle(answer);
    this.nextRound();
  }
}

async function countInFile({ sql, requests }: FileBatch): Promise<Answers> {
  const [{ queries, rows }] = requests;
  const read = async (query: FileBatch["sql"], width: number): Promise<number[]> =>
    (await queries.oneRow(query, rows, width)).rows.flat().map(Number);
  try {
    const counts = await read(sql, requests.length);
    return requests.map((request, at) => [request, { value: counts[at] }]);
  } catch (error) {
    if (requests.length === 1 || (error instanceof EngineError && error.code === "cancelled")) throw error;
    // One bad column must cost one result.
    const alone = requests.map(async (request) => {
      const count = read(request.sql, 1).then(([first]) => first);
      return [request, await settle(count)] as const;
    });
    return Promise.all(alone);
  }
}
