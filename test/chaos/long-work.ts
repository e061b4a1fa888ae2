import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from '../support/json.js';
import { callTool, type ModelRequest, type Reply, say } from '../support/model/index.js';
import type { Sandbox } from '../support/sandbox.js';
import { query } from '../support/stores/index.js';
import { until } from '../support/until.js';
import type { Customers } from './customers.js';
import type { Dice } from './dice.js';

const ITEMS = ['a', 'b', 'c', 'd', 'e', 'f'];
/** By then every worker has the new code. */
const DEPLOY_MS = 15_000;

/** Each item is done once, and the result says what became of it. */
const scriptFor = (name: string): string => `
  const attempt = (tool, item) => tools[tool]({ item: '${name}/' + item }).then(() => [item, 'done'], ({ code }) => [item, code]);
  const chain = async (item) => [await attempt('act', item), await attempt('act', item + Math.random())];
  const chains = await Promise.all(${JSON.stringify(ITEMS.slice(3))}.map(chain));
  return Object.fromEntries([...chains.flat(), await attempt('act_if_allowed', 'last')]);`;

const RUNS = `
  SELECT id, status, agent = 'scripter' AS is_script, (SELECT json_agg(payload ORDER BY seq) FROM steps WHERE run_id = runs.id) AS payloads
  FROM runs WHERE agent IN ('scripter', 'workflow:chores')`;

/** Scripts with parallel calls, and workflows with a sleep and an approval, whose steps each deploy puts in the other order. */
export class LongWork {
  readonly violations = { 'long work lost or repeated': [] as string[] };
  busy = 0;
  /** Until then, some workflows' approvals are kept for after a deploy. */
  mayDeployAgain = true;
  private readonly names = new Map<string, string>();
  private readonly effects: string[] = [];
  private readonly deployedAt: number[] = [];
  private placed = 0;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly customers: Customers,
    private readonly dice: Dice,
  ) {
    sandbox.outside.on('POST /act', async ({ body: { item } }) => {
      this.effects.push(item);
      await sleep(dice.between(item, 100, 600));
      return { body: 'Done.' };
    });
  }

  get config(): Json {
    const parameters = { type: 'object', properties: { item: { type: 'string' } } };
    const act = { description: 'Act.', url: `${this.sandbox.outside.url}/act`, parameters };
    return {
      httpTools: { act, act_if_allowed: { ...act, approval: true } },
      agents: { scripter: { code: true, tools: ['act', 'act_if_allowed'], grounding: 'off' } },
    };
  }

  /** The source of the config's `workflows`. */
  deploy(): string {
    const version = this.deployedAt.push(Date.now());
    return `[{ name: 'chores', run: async ({ name }, flow) => {
      const [first, second, ...rest] = ${JSON.stringify(version % 2 ? ITEMS : ITEMS.toReversed())};
      const send = (item, signal) => fetch('${this.sandbox.outside.url}/act', {
        method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify({ item: name + '/' + item }), signal,
      }).then((response) => response.text());
      const attempt = (item) => flow.step(item, ({ signal }) => send(item, signal)).then(() => [item, 'done'], ({ code }) => [item, code]);
      const began = await flow.step('version', () => ${version}, { idempotent: true });
      const early = await Promise.all([attempt(first), attempt(second), flow.sleep('pause', 1).then(() => attempt(rest[0]))]);
      await flow.approval('review', { name });
      const late = await Promise.all(rest.slice(1).map(attempt));
      return { fates: Object.fromEntries([...early, ...late]), isReordered: began % 2 !== ${version % 2} };
    } }]`;
  }

  /** So that a workflow is under way even if the first fault is a deploy. */
  async begin(): Promise<void> {
    this.place(0);
    await until('the first workflow', () => this.effects.length);
  }

  place(afterMs: number): void {
    this.busy += 1;
    void this.work(this.placed++, afterMs)
      .catch((error: Error) => this.violations['long work lost or repeated'].push(error.message))
      .finally(() => (this.busy -= 1));
  }

  reply({ prompt, toolResults }: ModelRequest): Reply {
    return toolResults.length ? say('Done.') : callTool('run_code', { code: scriptFor(prompt) });
  }

  async audit(): Promise<Record<string, number>> {
    const wrong = this.violations['long work lost or repeated'];
    const runs = await query(this.sandbox.databaseUrl!, RUNS);
    if (runs.length !== this.placed) wrong.push(`${runs.length} runs of ${this.placed}`);
    for (const { id, status, is_script, payloads } of runs) {
      const name = this.names.get(id);
      const outer = payloads.find((payload) => payload.name === 'run_code' && payload.error === null);
      const fates: Record<string, string> =
        (is_script ? JSON.parse(outer?.result ?? 'null') : payloads.at(-1).output?.fates) ?? {};
      const done = this.effects.flatMap((item) => (item.startsWith(`${name}/`) ? item.split('/')[1]! : []));
      const isSound =
        status === 'completed' &&
        Object.keys(fates).length === ITEMS.length + Number(is_script) &&
        new Set(done).size === done.length &&
        done.every((item) => item in fates) &&
        Object.entries(fates).every(
          ([item, fate]) => fate === 'outcome_unknown' || (fate === 'done' && done.includes(item)),
        );
      if (!isSound) wrong.push(`${name} did ${done.join()}, and is ${status} with ${JSON.stringify(fates)}`);
    }
    const takenOver = runs.filter(({ payloads }) => payloads.some(({ attempt }) => attempt));
    return {
      'scripts and workflows': runs.length,
      'of those, taken over': takenOver.length,
      'workflows that a deploy reordered': runs.filter(({ payloads }) => payloads.at(-1).output?.isReordered).length,
    };
  }

  private async work(serial: number, afterMs: number): Promise<void> {
    await sleep(afterMs);
    const name = `Long ${serial}`;
    const send = (method, path, body?, allowed?) => this.customers.insist(method, path, body, name, allowed);
    const deploys = this.deployedAt.length;
    const session = serial % 2 && (await send('post', '/sessions', { name, agent: 'scripter' }));
    const { run_id } = await (session
      ? send('post', `/sessions/${session.id}/run`, { message: name })
      : send('post', '/workflows/chores/runs', { input: { name } }));
    this.names.set(run_id, name);
    const isHeld = () =>
      serial % 4 === 0 && this.mayDeployAgain && !(Date.now() > this.deployedAt[deploys]! + DEPLOY_MS);
    for (let run; !run?.completed_at;) {
      do await sleep(this.dice.between(name, 200, 900));
      while (isHeld());
      run = await send('get', `/runs/${run_id}/status`);
      if (run.status !== 'needs_approval') continue;
      const steps: Json[] = await send('get', `/runs/${run_id}/steps`);
      const { call_id } = steps.findLast(({ step_type }) => step_type === 'needs_approval').payload;
      await send('post', `/runs/${run_id}/approvals/${call_id}`, { approved: true }, 409);
    }
  }
}
