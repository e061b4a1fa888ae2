import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from '../support/json.js';
import type { Received } from '../support/loopback.server.js';
import { callTool, callTools, type ModelRequest, type Reply, say, toolCall } from '../support/model/index.js';
import type { OutsideReply } from '../support/outside.server.js';
import type { Sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { PUBLIC_URL } from './cluster.js';
import type { Customers } from './customers.js';
import type { Dice } from './dice.js';

const TICKERS = 2;
const INBOX_MS = 300;
const REFUSED_PERCENT = 20;

/**
 * The work that waits. An errand calls a service that calls back, hands a task to another agent, and makes a background
 * call that staff approve. Schedules fire meanwhile, and a receiver that often refuses gets every webhook.
 */
export class Errands {
  readonly config: Json;
  readonly messages: string[] = [];
  /** The item of each request that a tool's server received. */
  readonly effects: string[] = [];
  /** The webhooks that were answered 2xx. */
  readonly events: { id: string; type: string; run_id: string }[] = [];
  readonly errors: string[] = [];
  /** Requests of the clients, the service and the staff that are not through yet. */
  busy = 0;
  private tickers: string[] = [];
  /** The errands whose payout has a value that a deploy forbids while it waits, each with that value's key. */
  readonly doomed = new Map<string, string>();
  /** The items that staff leave undecided for now, and whether each has reached the inbox. */
  private readonly held = new Map<string, boolean>();
  private hooksSeen = 0;
  private isOver = false;

  constructor(
    { outside }: Sandbox,
    private readonly customers: Customers,
    private readonly dice: Dice,
  ) {
    const parameters = { type: 'object', properties: { item: { type: 'string' } }, additionalProperties: true };
    const tool = (name: string, more: Json = {}): Json => ({
      description: name,
      url: `${outside.url}/${name}`,
      parameters,
      ...more,
    });
    this.config = {
      httpTools: {
        ship: tool('ship', { callback: true }),
        stamp: tool('stamp'),
        payout: tool('payout', { approval: true, background: true }),
      },
      agents: { desk: { tools: ['ship', 'payout'], agents: ['clerk'] }, clerk: { tools: ['stamp'] } },
      webhooks: [{ url: `${outside.url}/hooks`, secret: `whsec_${Buffer.alloc(24, 1).toString('base64')}` }],
    };
    for (const name of ['ship', 'stamp', 'payout']) outside.on(`POST /${name}`, (request) => this.receive(request));
    outside.on('POST /hooks', (request) => this.hear(request));
  }

  async begin(alarms: number, overSeconds: number): Promise<void> {
    const schedule = async (fields: Json): Promise<string> =>
      (await this.customers.client().expect(201, 'post', '/schedules', { agent: 'desk', ...fields })).id;
    for (let each = 0; each < alarms; each++) {
      const at = new Date(Date.now() + this.dice.between(`alarm ${each}`, 0, overSeconds * 1000));
      await schedule({ message: `Alarm ${each}`, at: at.toISOString() });
    }
    const ticks = Array.from({ length: TICKERS }, (_, each) => ({ message: `Tick ${each}`, cron: '*/2 * * * * *' }));
    this.tickers = await Promise.all(ticks.map(schedule));
    void this.watchInbox();
  }

  async stopTickers(): Promise<void> {
    for (const id of this.tickers) await this.customers.insist('patch', `/schedules/${id}`, { paused: true }, id);
  }

  end(): void {
    this.isOver = true;
  }

  /** Has a payout wait for approval, while `deploy` brings in a source rule that it breaks. */
  async whileCallsWait(deploy: () => Promise<void>): Promise<void> {
    const [message, key] = [`Errand ${this.messages.length}`, `account${this.doomed.size}`];
    this.doomed.set(message, key);
    this.held.set(`Pay ${message}`, false);
    this.place(0);
    await until('the payout to wait', () => this.held.get(`Pay ${message}`), 60);
    const { payout } = this.config.httpTools;
    payout.sources = { ...payout.sources, [`/${key}`]: ['user'] };
    await deploy();
    this.held.clear();
  }

  place(afterMs: number): void {
    const message = `Errand ${this.messages.length}`;
    this.messages.push(message);
    void this.track(async () => {
      await sleep(afterMs);
      const session = await this.customers.insist('post', '/sessions', { name: message, agent: 'desk' }, message);
      await this.customers.insist('post', `/sessions/${session.id}/run`, { message }, message);
    });
  }

  reply({ prompt, toolResults }: ModelRequest): Reply {
    if (toolResults.length) return say('Done.');
    if (prompt.startsWith('Stamp')) return callTool('stamp', { item: prompt });
    if (!prompt.startsWith('Errand')) return say('Noted.');
    const key = this.doomed.get(prompt);
    return callTools(
      toolCall('ship', { item: `Ship ${prompt}` }),
      toolCall('agent__clerk', { message: `Stamp ${prompt}` }),
      toolCall('payout', { item: `Pay ${prompt}`, ...(key && { [key]: 'ACC-90417' }) }),
    );
  }

  private async receive({ headers, body: { item } }: Received): Promise<OutsideReply> {
    this.effects.push(item);
    const address = headers['x-agentcore-callback-url']?.toString().replace(PUBLIC_URL, '');
    if (address) {
      void this.track(async () => {
        // Some overtake the 202.
        await sleep(this.dice.between(`callback ${item}`, 0, 1500));
        await this.customers.insist('post', address, { result: `Done: ${item}` }, item, 409);
      });
    }
    await sleep(this.dice.between(item, 100, 600));
    return address ? { status: 202 } : { body: `Done: ${item}` };
  }

  private hear({ headers, body }: Received): OutsideReply {
    if (this.dice.between(`hook ${this.hooksSeen++}`, 0, 100) < REFUSED_PERCENT) return { status: 503 };
    this.events.push({ id: String(headers['webhook-id']), type: body.type, run_id: body.data.run_id });
    return { status: 204 };
  }

  private async watchInbox(): Promise<void> {
    for (; !this.isOver; await sleep(INBOX_MS)) {
      const approve = async ({ run_id, call_id, arguments: { item } }: Json): Promise<Json> =>
        this.held.has(item)
          ? this.held.set(item, true)
          : this.customers.insist('post', `/runs/${run_id}/approvals/${call_id}`, { approved: true }, call_id, 409);
      await this.customers
        .insist('get', '/approvals?limit=100', undefined, 'inbox')
        // `LongWork` keeps some of its workflows' reviews for after a deploy.
        .then((inbox) => Promise.all(inbox.filter(({ name }) => name !== 'review').map(approve)))
        .catch((error: Error) => this.errors.push(error.message));
    }
  }

  private async track(work: () => Promise<void>): Promise<void> {
    this.busy += 1;
    await work().catch((error: Error) => this.errors.push(error.message));
    this.busy -= 1;
  }
}
