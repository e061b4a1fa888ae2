import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from '../support/json.js';
import type { Received } from '../support/loopback.server.js';
import { callTools, type ModelRequest, type Reply, say, toolCall } from '../support/model/index.js';
import type { Sandbox } from '../support/sandbox.js';
import { query } from '../support/stores/index.js';
import { LEASE_SECONDS } from './cluster.js';
import type { Customers } from './customers.js';
import type { Dice } from './dice.js';

export const GUARDED_AGENT = 'guarded';

/** Begins each text that no model and no user may get. */
const GUARDED = 'GUARDED';

const DECISIONS = `SELECT run_id, payload FROM steps WHERE step_type = 'hook'`;
const RUNS = `
  SELECT user_message, status, (SELECT json_agg(payload) FROM steps WHERE run_id = runs.id) AS payloads
  FROM runs WHERE agent = '${GUARDED_AGENT}'`;

/**
 * An agent whose every function asks this server, which never gives the same decision twice. Each of its sessions has a
 * message that is turned away, and then one with a refused call, an approval, a callback, and results and a reply to change.
 */
export class Guards {
  readonly violations = {
    'stored decisions asked again': [] as string[],
    'guarded things run or shown': [] as string[],
    'guarded runs gone wrong': [] as string[],
  };
  /** Clients and callbacks that are not through yet. */
  busy = 0;
  private sessions = 0;
  private readonly effects: string[] = [];
  private interrupt?: (worker: string) => Promise<void>;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly customers: Customers,
    private readonly dice: Dice,
  ) {
    sandbox.outside.on('POST /decide', async (request) => ({ body: await this.decide(request) }));
    sandbox.outside.on('POST /guarded', (request) => this.receive(request));
  }

  /** The source of a config in code, which adds the agent to a config of plain values. */
  configAround(plain: Json, workflows: string): string {
    const { url } = this.sandbox.outside;
    const parameters = { type: 'object', properties: { item: { type: 'string' } } };
    const tool = { description: 'A tool.', url: `${url}/guarded`, parameters };
    return `
      const plain = ${JSON.stringify(plain)};
      const tool = ${JSON.stringify(tool)};
      const ask = (hook) => async (given, run = given) => {
        const body = JSON.stringify({ hook, runId: run.runId, name: given.name ?? (hook === 'approval' ? 'risky' : undefined), text: given.text, worker: process.env.WORKER_NAME });
        const headers = { 'content-type': 'application/json' };
        return (await (await fetch('${url}/decide', { method: 'POST', headers, body, signal: run.signal })).json()).decision;
      };
      const hooks = Object.fromEntries(['message', 'prepare', 'call', 'result', 'reply'].map((hook) => [hook, ask(hook)]));
      const own = { forbidden: tool, risky: { ...tool, approval: ask('approval') }, slow: { ...tool, callback: true } };
      export default {
        ...plain,
        workflows: ${workflows},
        httpTools: { ...plain.httpTools, ...own },
        agents: { ...plain.agents, ${GUARDED_AGENT}: { prompt: ask('prompt'), tools: Object.keys(own), hooks } },
      };`;
  }

  place(afterMs: number): void {
    const name = `Guarded ${this.sessions++}`;
    void this.track(async () => {
      await sleep(afterMs);
      const session = await this.customers.insist('post', '/sessions', { name, agent: GUARDED_AGENT }, name);
      for (const message of [`${GUARDED} ${name}`, name])
        await this.customers.insist('post', `/sessions/${session.id}/run`, { message }, message);
    });
  }

  /** Leaves a reply's hook unanswered until `strike` is through with the worker that asked. */
  whileAsked(strike: (worker: string) => Promise<void>): Promise<void> {
    this.place(0);
    return new Promise((resolve, reject) => {
      this.interrupt = (worker) => {
        this.interrupt = undefined;
        return strike(worker).then(resolve, reject);
      };
    });
  }

  reply({ prompt, text, toolResults }: ModelRequest): Reply {
    if (text.includes(GUARDED)) this.violations['guarded things run or shown'].push(`To the model, for ${prompt}`);
    if (toolResults.length) return say(`${GUARDED} answer`);
    return callTools(...['forbidden', 'risky', 'slow'].map((tool) => toolCall(tool, { item: `${tool} ${prompt}` })));
  }

  async audit(): Promise<Record<string, number>> {
    const { violations, effects } = this;
    const runs: Json[] = await query(this.sandbox.databaseUrl!, RUNS);
    if (runs.length !== 2 * this.sessions) violations['guarded runs gone wrong'].push(`${runs.length} runs`);
    for (const { user_message, status, payloads } of runs) {
      const hooks = payloads.flatMap(({ hook, name = '' }) => (hook ? hook + name : []));
      const isSound = status === 'completed' && new Set(hooks).size === hooks.length;
      if (!isSound) violations['guarded runs gone wrong'].push(`${user_message}: ${JSON.stringify(payloads)}`);
      const isUnapproved = effects.includes(`risky ${user_message}`) && !payloads.some(({ approved }) => approved);
      if (isUnapproved || JSON.stringify(payloads).includes(GUARDED))
        violations['guarded things run or shown'].push(user_message);
    }
    violations['guarded things run or shown'].push(
      ...effects.filter((item, index) => item.startsWith('forbidden') || effects.indexOf(item) < index),
    );
    return {
      'stored decisions': (await query(this.sandbox.databaseUrl!, DECISIONS)).length,
      'guarded runs taken over': runs.filter(({ payloads }) => payloads.some(({ attempt }) => attempt)).length,
    };
  }

  private async decide(request: Received): Promise<Json> {
    const { hook, runId, name, text, worker } = request.body;
    if (hook === 'reply') await this.interrupt?.(worker);
    const sql = `${DECISIONS} AND run_id = '${runId}'`;
    const stored: Json[] = await query(this.sandbox.databaseUrl!, sql).catch(() => []);
    if (stored.some(({ payload }) => payload.hook === hook && payload.name === name)) {
      // A worker that was frozen may ask about a run that it has lost. It hangs up once it learns that.
      await sleep(4 * LEASE_SECONDS * 1000);
      if (!request.dropped) this.violations['stored decisions asked again'].push(`${hook} ${name ?? ''} of ${runId}`);
    }
    await sleep(this.dice.between(`${hook} ${runId}`, 0, 150));
    const unique = randomUUID();
    const decisions = {
      message: text?.startsWith(GUARDED) ? { reply: unique } : undefined,
      prompt: unique,
      prepare: { variant: unique },
      call: name === 'forbidden' ? { refuse: unique } : undefined,
      approval: true,
      result: { result: unique },
      reply: { text: unique },
    };
    return { decision: decisions[hook] };
  }

  private async receive({ headers, body: { item } }: Received): Promise<Json> {
    this.effects.push(item);
    const result = `${GUARDED} ${item}`;
    const address = headers['x-agentcore-callback-url'];
    if (address) {
      const { pathname, search } = new URL(String(address));
      void this.track(async () => {
        await sleep(this.dice.between(`callback ${item}`, 0, 1500));
        await this.customers.insist('post', pathname + search, { result }, item, 409);
      });
    }
    await sleep(this.dice.between(item, 100, 600));
    return address ? { status: 202 } : { body: result };
  }

  private async track(work: () => Promise<void>): Promise<void> {
    this.busy += 1;
    await work().catch((error: Error) => this.violations['guarded runs gone wrong'].push(error.message));
    this.busy -= 1;
  }
}
