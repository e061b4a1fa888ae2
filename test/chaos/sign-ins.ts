import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from '../support/json.js';
import { type ModelRequest, type Reply, toolCall } from '../support/model/index.js';
import { query } from '../support/stores/index.js';
import { confirmationFrom, Tracker } from '../support/tracker.js';
import { PUBLIC_URL } from './cluster.js';
import type { Customers } from './customers.js';
import type { Dice } from './dice.js';

const CALLS_PER_RUN = 3;
const SESSIONS_PER_USER = 2;
/** Only a renewal that was cut off may be sent again, and none is given up this soon. */
const TOO_SOON_MS = 5000;
const RESULTS = `
  SELECT run_id || ':' || (payload->>'call_id') AS key, payload->>'outcome' AS outcome, external_id AS account
  FROM steps JOIN runs ON runs.id = run_id JOIN users ON users.id = user_id WHERE agent = 'filer' AND step_type = 'tool_result'`;
const UNFINISHED = `
  SELECT user_message, status, payload FROM runs LEFT JOIN steps ON run_id = runs.id AND seq = step_count
  WHERE agent = 'filer' AND status <> 'completed'`;
const WAKINGS = `SELECT count(*)::int FROM steps WHERE step_type = 'signed_in'`;

/** Users whose calls wait for their sign-in. Each has two runs at once, and a token that every call has to renew. */
export class SignIns {
  readonly violations = {
    'signed-in calls lost or doubled': [] as string[],
    'refresh tokens used twice at once': [] as string[],
  };
  busy = 0;
  private placed = 0;
  readonly tracker = Object.assign(new Tracker(), { tokenSeconds: 9 });

  constructor(
    private readonly customers: Customers,
    private readonly dice: Dice,
  ) {}

  get config(): Json {
    const file = {
      description: 'File.',
      url: `${this.tracker.url}/api/issues`,
      connection: 'tracker',
      headers: { 'X-Worker': '${WORKER_NAME}' },
    };
    return {
      connections: { tracker: this.tracker.connection() },
      httpTools: { file },
      agents: { filer: { public: true, tools: ['file'] } },
    };
  }

  place(afterMs: number): void {
    this.busy += 1;
    void this.work(`filer-${this.placed++}`, afterMs)
      .catch((error: Error) => this.violations['signed-in calls lost or doubled'].push(error.message))
      .finally(() => (this.busy -= 1));
  }

  reply({ prompt, turns }: ModelRequest): Reply {
    const made = turns.filter(({ role }) => role === 'assistant').length;
    return made < CALLS_PER_RUN
      ? { content: '', calls: [toolCall('file', { item: `${prompt}/${made}` })] }
      : { content: 'Filed.' };
  }

  async audit(databaseUrl: string): Promise<Record<string, number>> {
    const { effects, uses, renewals } = this.tracker;
    const results = await query(databaseUrl, RESULTS);
    const wrong = this.violations['signed-in calls lost or doubled'];
    for (const run of await query(databaseUrl, UNFINISHED)) wrong.push(JSON.stringify(run));
    if (results.length !== this.placed * SESSIONS_PER_USER * CALLS_PER_RUN) wrong.push(`${results.length} results`);
    for (const { key, outcome, account } of results) {
      const actors = effects.flatMap((effect) => (effect.key === key ? effect.account : [])).join();
      if (!{ done: [account], none: [''], unknown: [account, ''] }[outcome].includes(actors))
        wrong.push(`${key} is ${outcome}, by ${actors}`);
    }
    for (const times of uses.values())
      if (times[1]! - times[0]! < TOO_SOON_MS) this.violations['refresh tokens used twice at once'].push(times.join());
    const workersOf = (user: string) =>
      new Set(effects.filter(({ account }) => account === user).map(({ worker }) => worker));
    return {
      'calls woken by a sign-in': (await query(databaseUrl, WAKINGS))[0].count,
      renewals,
      'users renewed on two workers': [...new Set(effects.map(({ account }) => account))].filter(
        (user) => workersOf(user).size > 1,
      ).length,
    };
  }

  private async work(name: string, afterMs: number): Promise<void> {
    await sleep(afterMs);
    const { access_token } = await this.customers.insist('post', `/end-users/${name}/token`, {}, name);
    const send = (method, path, body?, key = name, allowed?) =>
      this.customers.insist(method, path, body, key, allowed, access_token);
    const runs: { session: string; id: string }[] = [];
    for (let each = 0; each < SESSIONS_PER_USER; each++) {
      const message = `File ${name}/${each}`;
      const { id: session } = await send('post', '/sessions', { name, agent: 'filer' }, message);
      runs.push({ session, id: (await send('post', `/sessions/${session}/run`, { message }, message)).run_id });
    }
    for (const { session, id } of runs) {
      while (!(await send('get', `/runs/${id}/status`)).completed_at) {
        await sleep(this.dice.between(name, 200, 900));
        const [awaited] = await send('get', `/sessions/${session}/sign-ins`);
        const toAnyApi = (url: string): string => url.replace(PUBLIC_URL, this.customers.nextApi().process.url);
        // As a user would, they try again until the chat goes on.
        const confirmation = awaited && (await confirmationFrom(awaited.url, name, toAnyApi).catch(() => undefined));
        if (confirmation) await send('post', '/connections/tracker/confirm', { confirmation }, name, 422);
      }
    }
  }
}
