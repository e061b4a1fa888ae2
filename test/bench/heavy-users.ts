import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get, type IncomingMessage, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../support/client.js';
import { Gate } from '../support/gate.js';
import type { Responder } from '../support/model/model.server.js';
import { callTool, callTools, httpError, say, toolCall } from '../support/model/index.js';
import type { Reply } from '../support/model/replies.js';
import type { Settings } from '../support/sandbox.js';
import type { Rig } from './rig.js';
import { percentile, timeEach } from './timing.js';

export interface Scene {
  rig: Rig;
  newUser(): Promise<Client>;
  /** What the model says to the heavy user. */
  reply: Responder;
  /** What the model says to everybody, while it gives anything. */
  outage?: () => Reply | undefined;
}

export interface HeavyUser {
  description: string;
  settings?: Settings;
  databaseRoundTripMs?: number;
  /** Sets the scene, and gives the work, which asserts how it ended and says so. */
  prepare(scene: Scene): Promise<() => Promise<string>>;
}

const times = <T>(count: number, action: (index: number) => PromiseLike<T>): Promise<T[]> =>
  Promise.all(Array.from({ length: count }, (_, index) => action(index)));

function tally(outcomes: unknown[]): string {
  return [...new Set(outcomes)].map((kind) => `${outcomes.filter((one) => one === kind).length} x ${kind}`).join(', ');
}

/** Submits a message, and follows the run until it has completed. */
export async function run(user: Client, session: string, message = 'Go.', fields = {}): Promise<string> {
  const { run_id, stream_url } = await user.expect(202, 'post', `/sessions/${session}/run`, { message, ...fields });
  const { text } = await user.request('get', stream_url).buffer().expect(200);
  assert(text.trimEnd().endsWith('{"status":"completed"}'), text.slice(-500));
  return run_id;
}

/** Makes the heavy user's model ask for `count` reports of 80 kB, all of distinct figures, and then say `after`. */
function askForReports(scene: Scene, count: number, ...after: Reply[]): void {
  let reports = 0;
  scene.rig.sandbox.outside.on('POST /report', () => {
    const first = 1_000_000 + 10_000 * reports++;
    return { body: Array.from({ length: 10_000 }, (_, index) => first + index).join(';') };
  });
  const replies = [callTools(...Array.from({ length: count }, () => toolCall('report'))), ...after];
  scene.reply = () => replies.shift() ?? say('Done.');
}

/** Each copy's call gets an id of its own, since providers refuse one that is used twice. */
const COPY_TURN = `
  WITH copied AS (
    INSERT INTO runs (session_id, user_id, turn, user_message, is_answer, options, request_id, status, fence, step_count, ending, completed_at)
    SELECT session_id, user_id, n, user_message, is_answer, options, request_id, status, fence, step_count, ending, completed_at
    FROM runs, generate_series(2, $2::int) AS n WHERE id = $1 RETURNING id
  ), counted AS (
    UPDATE sessions SET last_turn = $2 FROM runs WHERE runs.id = $1 AND sessions.id = runs.session_id
  )
  INSERT INTO steps (run_id, seq, size, occurred_at, step_type, payload, detail)
  SELECT copied.id, seq, size, occurred_at, step_type,
    replace(payload::text, $3, left(md5(copied.id::text), 9))::json,
    replace(detail::text, $3, left(md5(copied.id::text), 9))::json
  FROM copied, steps WHERE run_id = $1`;

export const HEAVY_USERS: Record<string, HeavyUser> = {
  calculator: {
    description: '100 runs, one after another, give the calculator 1%(1%(…)), 32 levels deep',
    async prepare(scene) {
      const expression = `${'1%('.repeat(32)}1${')'.repeat(32)}`;
      scene.reply = ({ toolResults }) => (toolResults.length ? say('Done.') : callTool('calculator', { expression }));
      const user = await scene.newUser();
      return async () => {
        for (let count = 0; count < 100; count++) await run(user, await user.newSession(['calculator']));
        return 'all completed';
      };
    },
  },
  fields: {
    description: '20 registrations, one after another, have 100,000 unknown fields each',
    async prepare({ rig }) {
      const fields = Array.from({ length: 100_000 }, (_, index) => [`_${index.toString(36)}`, 0]);
      const body = JSON.stringify(Object.fromEntries(fields));
      return async () => {
        let longest = 0;
        for (let count = 0; count < 20; count++) {
          const response = await fetch(`${rig.url}/auth/register`, { method: 'POST', body });
          assert.equal(response.status, 422);
          longest = Math.max(longest, (await response.text()).length);
        }
        return `all 422, of at most ${longest} bytes`;
      };
    },
  },
  histories: {
    description: 'A customer holds ten chat streams open, each sent with a 50 MB history',
    // What Node allows itself in a container of 512 MB.
    settings: { NODE_OPTIONS: '--max-old-space-size=256' },
    async prepare(scene) {
      const gate = new Gate();
      scene.reply = () => say('Done.', { pause: { gate } });
      const user = await scene.newUser();
      const messages = [
        { role: 'assistant', content: 'a'.repeat(50 * 1024 * 1024) },
        { role: 'user', content: 'Go.' },
      ];
      const models = await times(10, () => user.newSession());
      const rest = Buffer.from(`${JSON.stringify(messages)}}`);
      const open = async (index: number): Promise<IncomingMessage> => {
        const sent = request(`${scene.rig.url}/v1/chat/completions`, {
          method: 'POST',
          headers: { authorization: `Bearer ${user.token}` },
        });
        sent.write(`{"model":"${models[index]}","stream":true,"messages":`);
        return (await once(sent.end(rest), 'response'))[0];
      };
      return async () => {
        let most = 0;
        const watch = setInterval(() => (most = Math.max(most, scene.rig.megabytes()[0]!)), 50);
        const responses = await times(10, open);
        clearInterval(watch);
        gate.open();
        await times(10, (index) => once(responses[index]!.resume(), 'end'));
        return `${tally(responses.map(({ statusCode }) => statusCode))}, with the API at ${most} MB at most`;
      };
    },
  },
  sources: {
    description: 'A run has 128 tool results of 80 kB, and then a call that holds a figure',
    async prepare(scene) {
      askForReports(scene, 128, callTool('calculator', { expression: '2270001 + 1' }));
      const user = await scene.newUser();
      const session = await user.newSession(['report', 'calculator']);
      return async () => {
        await run(user, session);
        return 'completed';
      };
    },
  },
  schemas: {
    description: '16 runs have an output_schema whose pattern never ends, and are cancelled after 5 s',
    async prepare(scene) {
      scene.reply = () => say(`"${'a'.repeat(60)}!"`);
      const output_schema = { type: 'string', pattern: '^(\\w+\\s?)*$' };
      const user = await scene.newUser();
      const sessions = await times(16, () => user.newSession());
      return async () => {
        const runs = await times(16, (index) => user.submit(sessions[index]!, 'Go.', { output_schema }));
        await sleep(5000);
        await times(16, (index) => user.request('delete', `/runs/${runs[index]}`));
        await sleep(1000);
        return tally(await times(16, (index) => user.statusOf(runs[index]!)));
      };
    },
  },
  readers: {
    description: '200 requests for a 7.5 MB trace, half as a list and half as a stream, are left unread for 15 s',
    async prepare(scene) {
      askForReports(scene, 100);
      const user = await scene.newUser();
      const id = await run(user, await user.newSession(['report']));
      const open = async (index: number): Promise<IncomingMessage> => {
        const url = `${scene.rig.url}/runs/${id}/${index % 2 ? 'steps' : 'stream'}`;
        return (await once(get(url, { headers: { authorization: `Bearer ${user.token}` } }), 'response'))[0];
      };
      return async () => {
        const [responses] = await Promise.all([times(200, open), sleep(15_000)]);
        const [api] = scene.rig.megabytes();
        for (const response of responses) response.destroy();
        return `${tally(responses.map(({ statusCode }) => statusCode))}, with the API at ${api} MB`;
      };
    },
  },
  slots: {
    description: '24 users submit 224 runs to a worker with 24 slots, and their model takes a second',
    settings: { WORKER_CONCURRENCY: '24' },
    async prepare(scene) {
      scene.reply = () => sleep(1000, say('Done.'));
      const users = await times(24, scene.newUser);
      const userOf = (index: number) => users[index % users.length]!;
      const sessions = await times(224, (index) => userOf(index).newSession());
      return async () => {
        await times(224, (index) => run(userOf(index), sessions[index]!));
        return 'all completed';
      };
    },
  },
  submissions: {
    description: 'One user submits 110 runs at once, with PostgreSQL 20 ms away',
    settings: { RATE_LIMIT_ENABLED: 'true', RATE_LIMIT_RUNS: '100000', RATE_LIMIT_DEFAULT: '100000' },
    databaseRoundTripMs: 20,
    async prepare(scene) {
      const user = await scene.newUser();
      const sessions = await times(110, () => user.newSession());
      return async () => {
        const submit = (index: number) => user.request('post', `/sessions/${sessions[index]}/run`, { message: 'Go.' });
        const statuses = (await times(110, submit)).map(({ status }) => status);
        assert(
          statuses.every((status) => status === 202 || status === 429),
          tally(statuses),
        );
        return tally(statuses);
      };
    },
  },
  provider: {
    description: 'The provider answers everybody 429 with Retry-After: 2 for 15 s, while 60 runs arrive',
    settings: { LLM_RETRY_BASE_MS: undefined },
    async prepare(scene) {
      const user = await scene.newUser();
      const sessions = await times(60, () => user.newSession());
      return async () => {
        const endsAt = performance.now() + 15_000;
        let refused = 0;
        scene.outage = () => {
          if (performance.now() > endsAt) return undefined;
          refused += 1;
          return httpError(429, {}, { 'retry-after': '2' });
        };
        await times(60, (index) => sleep(index * 100).then(() => run(user, sessions[index]!)));
        return `all completed, after ${refused} refused requests`;
      };
    },
  },
  session: {
    description: 'Sessions that have 2,000 and 8,000 earlier runs get 50 more, each with a call that holds a figure',
    async prepare(scene) {
      scene.reply = ({ turns }) =>
        turns.at(-1)?.role === 'tool' ? say('It is 391.') : callTool('calculator', { expression: '17 * 23' });
      const user = await scene.newUser();
      const session = await user.newSession(['calculator']);
      const ask = () => run(user, session, 'What is 17 * 23?');
      const first = await user.ended(await ask());
      await scene.rig.sql(COPY_TURN, [first.id, 2000, first.calls[0].call_id]);
      const longer = await user.newSession(['calculator']);
      const askLonger = () => run(user, longer, 'What is 17 * 23?');
      const opening = await user.ended(await askLonger());
      await scene.rig.sql(COPY_TURN, [opening.id, 8000, opening.calls[0].call_id]);
      return async () => {
        const medians: string[] = [];
        for (const each of [ask, askLonger]) medians.push(percentile(await timeEach(50, each), 0.5).toFixed(2));
        return `p50 ${medians.join(' and ')} ms a run`;
      };
    },
  },
};
